"""Loads songs and libraries. A file is parsed once, and again only when it has changed."""

import dataclasses
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from endless_hero.songs.chart import read_chart
from endless_hero.songs.errors import NO_LEAD_GUITAR, SongError
from endless_hero.songs.folders import CHART_SUFFIXES, Folder
from endless_hero.songs.ini import Ini, read_ini
from endless_hero.songs.limits import MAX_LIBRARY_FOLDERS
from endless_hero.songs.midi import read_midi
from endless_hero.songs.score import make_song
from endless_hero.songs.song import Library, Song

AnyPath = str | os.PathLike[str]


class _Parsed(NamedTuple):
    version: tuple[object, ...]
    outcome: Song | SongError
    music_stream: str = ""


_parsed: dict[Path, _Parsed] = {}


def load_song(path: AnyPath) -> Song:
    """Load a .chart, a .mid or a song folder, with the song.ini and the audio beside the chart.

    A song with no lead guitar loads, and has no difficulties. Any fault raises `SongError`.
    """
    with _naming(Path(path)):
        found = _locate(path)
        if not found.is_dir():
            return _load(found, Folder(found.parent))
        folder = Folder(found)
        charts = folder.charts()
        if len(charts) != 1:
            raise _not_one_song(folder)
        return _load(charts[0], folder)


def load_library(path: AnyPath) -> Library:
    """Load every song under a folder, at any depth. A chart or a song folder is a library of one.

    A song that is broken or has no lead guitar goes into `skipped`. If none is left, that raises.
    """
    with _naming(Path(path)):
        root = _locate(path)
        outcomes = list(_walk(root)) if root.is_dir() else [_playable(root, Folder(root.parent))]
    songs = tuple(outcome for outcome in outcomes if isinstance(outcome, Song))
    skipped = tuple(outcome for outcome in outcomes if isinstance(outcome, SongError))
    if songs:
        return Library(root, songs, skipped)
    if len(skipped) == 1:
        raise skipped[0]
    if skipped:
        raise SongError(root, f"none of its {len(skipped)} songs can be played; {skipped[0]}")
    raise SongError(root, "there is no .chart or .mid file in this folder or below it")


def is_library(path: AnyPath) -> bool:
    """Whether the path is a folder with songs below it, or with several charts of its own."""
    with _naming(Path(path)):
        root = _locate(path)
        if not root.is_dir():
            return False
        for folder in _folders(root):
            if isinstance(folder, Folder) and len(folder.charts()) > (folder.path == root):
                return True
        return False


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise _unreadable(path, error) from None


def _unreadable(path: Path, error: OSError) -> SongError:
    return SongError(Path(error.filename or path), f"cannot be read: {error.strerror or error}")


def _locate(path: AnyPath) -> Path:
    """The absolute path. A link to a chart is not followed, since song.ini lies beside the link."""
    found = Path(os.path.expanduser(path))  # noqa: PTH111 (Path's raises for an unknown user)
    if not os.fspath(path) or not found.exists():
        raise SongError(found, "there is no such file or folder" if path else "the path is empty")
    if found.is_dir():
        return found.resolve()
    if found.suffix.lower() not in CHART_SUFFIXES:
        raise SongError(found, "a song is a .chart file, a .mid file, or a folder that holds one")
    return found.parent.resolve() / found.name


def _not_one_song(folder: Folder) -> SongError:
    names = [chart.name for chart in folder.charts()]
    if names:
        listed = ", ".join(names[:5]) + ", ..." * (len(names) > 5)
        return SongError(folder.path, f"the folder holds {len(names)} songs; name one: {listed}")
    hint = "; name one song's folder" if folder.subfolders and not folder.ini else ""
    return SongError(folder.path, f"the folder holds no .chart or .mid file{hint}")


def _load(chart: Path, folder: Folder) -> Song:
    version = (_version(chart), folder.ini and _version(folder.ini))
    parsed = _parsed.get(chart)
    if parsed is None or parsed.version != version:
        try:
            ini = read_ini(folder.ini) if folder.ini else Ini()
            is_midi = chart.suffix.lower() == ".mid"
            score = read_midi(chart, ini.star_pitch) if is_midi else read_chart(chart)
            parsed = _Parsed(version, make_song(score, ini), score.music_stream)
        except SongError as error:
            # A copy, since the error's traceback would keep the file's whole text alive.
            parsed = _Parsed(version, SongError(*error.args))
        _parsed[chart] = parsed
    song = parsed.outcome
    if isinstance(song, SongError):
        raise SongError(*song.args)
    if (audio := folder.audio(parsed.music_stream)) != song.audio:
        song = dataclasses.replace(song, audio=audio)
        _parsed[chart] = parsed._replace(outcome=song)
    return song


def _version(path: Path) -> tuple[int, ...]:
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _playable(chart: Path, folder: Folder) -> Song | SongError:
    try:
        with _naming(chart):
            song = _load(chart, folder)
    except SongError as error:
        return error
    return song if song.parts else SongError(song.path, NO_LEAD_GUITAR)


def _walk(root: Path) -> Iterator[Song | SongError]:
    for folder in _folders(root):
        if isinstance(folder, SongError):
            yield folder
            continue
        charts = folder.charts()
        yield from (_playable(chart, folder) for chart in charts)
        if folder.ini and not charts:
            yield _not_one_song(folder)
        for packed in folder.files((".sng",)):
            yield SongError(packed, "a packed .sng is not read; unpack it into a song folder")


def _folders(root: Path) -> Iterator[Folder | SongError]:
    """Each folder once, in order of path, however links loop."""
    waiting, seen = [root], set[str]()
    while waiting:
        path = waiting.pop()
        if (real := os.path.realpath(path)) in seen:
            continue
        seen.add(real)
        if len(seen) > MAX_LIBRARY_FOLDERS:
            raise SongError(root, f"a library may hold at most {MAX_LIBRARY_FOLDERS:,} folders")
        try:
            folder = Folder(path)
        except OSError as error:
            yield _unreadable(path, error)
            continue
        yield folder
        # What lies inside a whole song folder belongs to that song: backups, say.
        if not (folder.ini and folder.charts()):
            waiting += reversed(folder.subfolders)
