"""From a balance file, or the same keys as arguments, to a checked test."""

import os
from collections import Counter
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from endless_hero.checks import (
    Choice,
    Flag,
    Kind,
    List,
    Number,
    Table,
    Text,
    UserError,
    Whole,
    check,
    check_name,
)
from endless_hero.curricula.stages import EASY_TO_EXPERT
from endless_hero.storage.files import beside
from endless_hero.storage.formats import Format
from endless_hero.storage.toml_files import blaming, read_toml
from endless_hero.train.figures import headline_figure
from endless_hero.train.games import Task
from endless_hero.train.players.evaluation import DEFAULT_CAP
from endless_hero.train.studies.balance import panel, versions
from endless_hero.train.studies.balance.spikes import Margin
from endless_hero.train.studies.balance.versions import Series, Version

BALANCE_FILE_FORMAT = Format()
PEOPLE = "people"
# The full score, if there is one, and the difference that rounding alone can make.
METRICS = {"accuracy": (1, 0), "hit_rate": (1, 0), "progress": (None, 1), "score": (None, 10)}


class _Place:
    def accept(self, value: Any) -> str | None:
        return Text().accept(os.fspath(value) if isinstance(value, os.PathLike) else value)

    def __str__(self) -> str:
        return "a path"


@dataclass(frozen=True)
class _OrFlag:
    kind: Kind

    def accept(self, value: Any) -> Any:
        return self.kind.accept(value) if Flag().accept(value) is None else bool(value)

    def __str__(self) -> str:
        return f"true, false or {self.kind}"


_KEYS: dict[str, tuple[Kind, Any]] = {
    "env": (Text(), None),
    "options": (Table(), {}),
    "versions": (List(), None),
    "song": (_Place(), None),
    "by": (Choice(("difficulty", "section")), "difficulty"),
    "ladder": (_Place(), None),
    "scale": (List(), None),
    "doublings": (Whole(1, 10), 1),
    "scripted": (_OrFlag(Table()), True),
    "agents": (_OrFlag(Table()), False),
    "players": (Table(), {}),
    "replays": (_OrFlag(_Place()), True),
    "metric": (Choice(tuple(METRICS)), None),
    "episodes": (Whole(20, 10_000), 400),
    "seed": (Whole(0, 2**62), 0),
    "cap": (Whole(1, 10**12), DEFAULT_CAP),
    "tolerance": (Number(0, 1), 0.1),
    "drift_tolerance": (Number(0, 1), 0.02),
    "against": (_Place(), None),
}
_SOURCES = ("versions", "song", "ladder", "scale")
_PATHS = ("song", "replays", "against")


@dataclass(frozen=True)
class BalanceTest:
    series: list[Series]
    panel: list[panel.Member | panel.Trainee]
    replays: Path | None
    against: Path | None
    metric: str
    episodes: int
    seed: int
    cap: int
    tolerance: float
    drift_tolerance: float

    @property
    def versions(self) -> list[Version]:
        return [version for series in self.series for version in series.versions]

    def margin(self, tolerance: float) -> Margin:
        return Margin(tolerance, *METRICS[self.metric])


def read_test(path: Path | None, settings: Mapping[str, Any]) -> BalanceTest:
    """`settings` beat the file's keys. Paths in the file start from its folder."""
    folder, over = path.parent if path else Path(), _checked(settings)
    over |= {
        key: str(beside(Path.cwd(), over[key])) for key in _PATHS if isinstance(over.get(key), str)
    }
    document = read_toml(path, BALANCE_FILE_FORMAT) if path else {}
    with blaming(path) if path else nullcontext():
        given = _checked(document)
        given |= over | {"options": {**given.get("options", {}), **over.get("options", {})}}
        for key, needed in ("by", "song"), ("doublings", "scale"):
            if key in given and needed not in given:
                raise UserError(f"{key} goes with {needed}, which is not given")
        return _test({key: default for key, (_, default) in _KEYS.items()} | given, folder)


def _checked(settings: Mapping[str, Any]) -> dict[str, Any]:
    for key in settings:  # also one that is None
        check_name("key", key, _KEYS)
    return {key: check(key, own, _KEYS[key][0]) for key, own in settings.items() if own is not None}


def _test(keys: dict[str, Any], folder: Path) -> BalanceTest:
    series, members = _series(keys, folder), _panel(keys, folder)
    every = [version for own in series for version in own.versions]
    for member in members:
        for version in every:
            with blaming(f"{member.name} cannot play {version.name}"):
                member.try_out(version)
    return BalanceTest(
        series,
        members,
        _replays(keys["replays"], folder),
        keys["against"] and beside(folder, keys["against"]),
        keys["metric"] or headline_figure([Task(panel.ENV, None, own.options) for own in every]),
        **{key: keys[key] for key in ("episodes", "seed", "cap", "tolerance", "drift_tolerance")},
    )


def _series(keys: Mapping[str, Any], folder: Path) -> list[Series]:
    sources = [key for key in _SOURCES if keys[key]]
    if len(sources) > 1:
        raise UserError(f"give one of {', '.join(_SOURCES)}, not {' and '.join(sources)}")
    with blaming("options"):
        options = versions.options_in(folder, keys["options"])
    # A ladder has an env of its own, which only a named one replaces.
    env = keys["env"] or (None if keys["ladder"] else "Hero-v0")
    base = (versions.env_options(env) if env else {}) | options
    if not sources:
        return [versions.staged("easy to expert", EASY_TO_EXPERT, base)]
    with blaming(sources[0]):
        if keys["versions"]:
            return [versions.listed(keys["versions"], base, folder)]
        if keys["song"]:
            return [versions.of_song(beside(folder, keys["song"]), keys["by"], base)]
        if keys["ladder"]:
            return [versions.ladder(keys["ladder"], base, folder)]
        names = dict.fromkeys(check("each entry", name, Text()) for name in keys["scale"])
        return [versions.scaled(name, keys["doublings"], base) for name in names]


def _panel(keys: Mapping[str, Any], folder: Path) -> list[panel.Member | panel.Trainee]:
    members: list[panel.Member | panel.Trainee] = [*panel.random_players()]
    members += panel.scripted_players(keys["scripted"])
    if keys["agents"] is not False:
        with blaming("agents"):
            table = {} if keys["agents"] is True else keys["agents"]
            members += panel.trainees(table, keys["seed"], folder)
    members += panel.given_players(keys["players"], folder)
    if all(member.kind == "random" for member in members):
        raise UserError("scripted is off, so the panel needs agents or players")
    name, uses = Counter([PEOPLE, *(member.name for member in members)]).most_common(1)[0]
    if uses > 1:
        raise UserError(f"players.{name}: that name is taken")
    return members


def _replays(given: bool | str, folder: Path) -> Path | None:
    if isinstance(given, bool):
        return Path("replays") if given and Path("replays").is_dir() else None  # where play saves
    if not (path := beside(folder, given)).exists():
        raise UserError(f"replays: there is nothing at {path}")
    return path
