"""The songs that an env's `song` option has named. Each path is read from disk once."""

import functools
import math
import os
import warnings
import zlib
from pathlib import Path
from typing import Any, NamedTuple

from endless_hero.songs import (
    Library,
    Song,
    SongError,
    is_library,
    load_library,
    load_song,
    skipped_in,
)

HELD_BACK = 0.2
NAMED_IN_WARNING = 5  # of the songs that only lack the difficulty or the lanes


class SongChoice(NamedTuple):
    song: Song
    source: str | Song  # the value of the option that plays just this song
    is_drawn: bool  # from a list or a library, so that the info must name it


class SongCache:
    def __init__(self, loaded: dict[str, Song | Library] | None = None) -> None:
        self._loaded = loaded or {}

    def load(self, source: str | Song) -> Song | Library:
        if isinstance(source, Song):
            return source
        if source not in self._loaded:
            self._loaded[source] = _load_and_warn(source)
        return self._loaded[source]

    def picks(
        self, option: Any, difficulty: str, lanes: int, split: str = "all"
    ) -> tuple[SongChoice, ...]:
        """What the checked option can draw. Every song that it names itself must be playable."""
        is_list = isinstance(option, tuple)
        picks: list[SongChoice] = []
        for source in option if is_list else (option,):
            found = self.load(source)
            if isinstance(found, Library) and not is_list:  # no copy, as curricula ask often
                return _part(found, difficulty, lanes, split)
            if isinstance(found, Library):
                picks += _part(found, difficulty, lanes, split)
            else:
                _require_playable(found, difficulty, lanes)
                picks.append(SongChoice(found, source, is_list))
        return tuple(picks)


def _load_and_warn(source: str) -> Song | Library:
    """A library's skipped songs are named later, with those that the difficulty rules out."""
    found = (load_library if is_library(source) else load_song)(source)
    if isinstance(found, Library):
        doubts = [warning for song in found.songs for warning in song.warnings]
    else:
        doubts = [*found.warnings, *(f"skipped {error}" for error in skipped_in(source))]
    if doubts:
        warnings.warn("\n".join(doubts), stacklevel=1)
    return found


def _require_playable(song: Song, difficulty: str, lanes: int) -> None:
    needed = song.notes(difficulty).lane.max() + 1
    if needed > lanes:
        raise SongError(song.path, f"its {difficulty} notes need {needed} lanes, but lanes={lanes}")


@functools.lru_cache(maxsize=32)
def _part(library: Library, difficulty: str, lanes: int, split: str) -> tuple[SongChoice, ...]:
    """By each song's name, so that a library may move or grow. A lone song is in both parts."""
    picks = _library_picks(library, difficulty, lanes)
    if split == "all" or len(picks) == 1:
        return picks
    places = [Path(pick.song.path).relative_to(library.path).as_posix() for pick in picks]
    draws = [zlib.crc32(os.fsencode(place)) / 2**32 for place in places]
    edge = min(max(HELD_BACK, math.nextafter(min(draws), 1)), max(draws))  # no part is empty
    return tuple(
        own for own, draw in zip(picks, draws, strict=True) if (draw < edge) == (split == "test")
    )


@functools.lru_cache(maxsize=32)
def _library_picks(library: Library, difficulty: str, lanes: int) -> tuple[SongChoice, ...]:
    picks, refusals = [], []
    for song in library.songs:
        try:
            _require_playable(song, difficulty, lanes)
            picks.append(SongChoice(song, str(song.path), True))
        except SongError as error:
            refusals.append(error)
    if not picks:
        present = dict.fromkeys(name for song in library.songs for name in song.difficulties)
        cause = f"no song has the {difficulty} difficulty; they have {', '.join(present)}"
        if difficulty in present:
            cause = f"no song's {difficulty} notes fit in lanes={lanes}"
        raise SongError(library.path, cause)
    if left_out := [*library.skipped, *refusals]:
        shown = [*library.skipped, *refusals[:NAMED_IN_WARNING]]
        named = "".join(f"\n  {error}" for error in shown)
        rest = "\n  ...; `endless-hero song` lists each song's difficulties"
        warnings.warn(
            f"the library has {len(picks):,} songs to play on {difficulty}, and leaves out "
            f"{len(left_out):,}:{named}" + rest * (len(left_out) > len(shown)),
            stacklevel=1,
        )
    return tuple(picks)
