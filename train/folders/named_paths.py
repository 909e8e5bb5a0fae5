"""The songs and the rivals' runs that settings name, and finding them again after a move."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from endless_hero.songs.files import file_on_disk
from endless_hero.train.config.parts import agents, bots

Moves = Sequence[Sequence[str]]  # pairs of an old path and a new one, in the order they happened

PLAYER_KEYS = ("player", "opponents")


def named_values(value: Any, keys: Sequence[str], key: str = "") -> Iterator[str]:
    """The text under any of these keys, at any depth of tables and lists."""
    if isinstance(value, Mapping):
        for name, own in value.items():
            yield from named_values(own, keys, name)
    elif isinstance(value, list | tuple):
        for own in value:
            yield from named_values(own, keys, key)
    elif key in keys and isinstance(value, str):
        yield value


def named_songs(settings: Any) -> list[str]:
    return list(dict.fromkeys(named_values(settings, ["song"])))


def named_players(settings: Mapping[str, Any]) -> list[str]:
    """Those that are not bots: run folders, shipped agents and users' classes."""
    names = dict.fromkeys(named_values(settings, PLAYER_KEYS))
    return [name for name in names if name.lower() not in bots()]


def find_moves(paths: Iterable[str], run: Path) -> Moves:
    """Where those that are gone now lie, if they moved with the run or the working folder."""
    bases = [Path.cwd(), *run.resolve().parents]
    gone = (path for path in paths if path not in agents() and is_gone(path))
    return [[old, str(new)] for old in gone if (new := _search(Path(old), bases))]


def is_gone(path: str) -> bool:
    return not _exists(Path(path).expanduser())


def _exists(path: Path) -> bool:
    return file_on_disk(path).exists()


def _search(old: Path, bases: Iterable[Path]) -> Path | None:
    """A move changes how a path begins, so look for the longest end of it under any base."""
    parts = old.relative_to(old.anchor).parts
    # A relative path was never longer, and a chart's own name is too common to go by.
    shortest = len(parts) if not old.is_absolute() else 1 + (old.stem.lower() == "notes")
    ends = (parts[-length:] for length in range(len(parts), shortest - 1, -1))
    return next(filter(_exists, (base.joinpath(*end) for end in ends for base in bases)), None)


def after_moves(value: Any, moves: Moves, only_named: bool = True) -> Any:
    """A copy of settings with the paths as they now are. Without `only_named`, of any JSON."""

    def moved(own: Any, key: str) -> Any:
        if isinstance(own, Mapping):
            return {name: moved(inner, name) for name, inner in own.items()}
        if isinstance(own, list | tuple):
            return [moved(inner, key) for inner in own]
        if isinstance(own, str) and (key in ("song", "init_from", *PLAYER_KEYS) or not only_named):
            for old, new in moves:
                # A library's songs lie below it, and a rival's name ends with its arguments.
                if own == old or own.startswith((old + os.sep, f"{old} sample=")):
                    own = new + own.removeprefix(old)
        return own

    return moved(value, "")
