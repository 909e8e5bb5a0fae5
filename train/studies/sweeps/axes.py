"""A sweep's arms and axes, and the points that a grid or a random search takes on them."""

import itertools
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from endless_hero.checks import Flag, Number, Table, UserError, check, check_name

_BOUND = Number(-(2**62), 2**62)


@dataclass(frozen=True)
class Interval:
    """Any number between two, or any whole number if both are whole."""

    low: float
    high: float
    log: bool

    def draw(self, rng: np.random.Generator) -> float:
        whole = isinstance(self.low, int) and isinstance(self.high, int)
        low, high = self.low, self.high + whole
        value = low * (high / low) ** rng.random() if self.log else rng.uniform(low, high)
        return min(self.high, max(self.low, math.floor(value) if whole else float(f"{value:.4g}")))


Axes = dict[str, list[Any] | Interval]


def crossed_arms(document: Mapping[str, Any]) -> Iterator[tuple[dict[str, str], dict[str, Any]]]:
    """Each choice of an arm from every set, with its tables by their keys, the lowest first."""
    plain = document.get("arms")
    sets, keys = ({"arm": plain} if plain else {}), {"arm": "arms"}
    for name, arms in document.get("arm_sets", {}).items():
        key = keys[name] = f"arm_sets.{name}"
        if name == "seed" or name in sets:
            raise UserError(f"{key}: the name {name} is taken, so give the set another")
        if not sets.setdefault(name, check(key, arms, Table())):
            raise UserError(f"{key} has no arms")
    for names in itertools.product(*sets.values()):
        choice, tables, pairings = dict(zip(sets, names, strict=True)), {}, {}
        for name, arm in choice.items():
            key = f"{keys[name]}.{arm}"
            tables[key] = dict(check(key, sets[name][arm], Table()))
            for other, arms in check(f"{key}.with", tables[key].pop("with", {}), Table()).items():
                check_name(f"other set of arms in {key}.with", other, sets.keys() - {name})
                for met, table in check(place := f"{key}.with.{other}", arms, Table()).items():
                    check_name(f"arm in {place}", met, sets[other])
                    if met == choice[other]:
                        pairings[f"{place}.{met}"] = dict(check(f"{place}.{met}", table, Table()))
        yield choice, tables | pairings


def read_axes(key: str, table: Any) -> Axes:
    """Axes by their dotted names, such as options.bpm, however the TOML nests them."""
    return dict(_flattened(key, "", check(key, table, Table())))


def _flattened(key: str, prefix: str, table: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, values in table.items():
        axis, place = prefix + name, f"{key}.{prefix}{name}"
        if isinstance(values, dict) and values.keys() & {"low", "high", "log"}:
            yield axis, _interval(place, values)
        elif isinstance(values, dict) and values:
            yield from _flattened(key, f"{axis}.", values)
        elif not isinstance(values, list) or not values:
            raise UserError(
                f"{place} must be a list of values, or a table of low and high, not {values!r}"
            )
        elif len(set(map(repr, values))) < len(values):
            raise UserError(f"{place} lists a value twice")
        else:
            yield axis, values


def _interval(key: str, table: Mapping[str, Any]) -> Interval:
    for name in table:
        check_name(f"key in {key}", name, ("low", "high", "log"))
    low, high = (check(f"{key}.{end}", table.get(end), _BOUND) for end in ("low", "high"))
    log = check(f"{key}.log", table.get("log", False), Flag())
    if low >= high or (log and low <= 0):
        raise UserError(f"{key}.low must be below its high" + ", and above 0 for log" * log)
    return Interval(table["low"], table["high"], log)


def grid_points(axes: Axes) -> Iterator[dict[str, Any]]:
    lists = []
    for name, values in axes.items():
        if isinstance(values, Interval):
            raise UserError(f'the axis {name} has low and high, which needs search = "random"')
        lists.append(values)
    return (dict(zip(axes, row, strict=True)) for row in itertools.product(*lists))


def random_points(axes: Axes, count: int, seed: int) -> Iterator[dict[str, Any]]:
    """A larger `count` begins with the same points, and so does a search with one more axis."""
    streams = {name: np.random.default_rng([seed, *name.encode()]) for name in axes}
    for _ in range(count):
        yield {name: _draw(values, streams[name]) for name, values in axes.items()}


def _draw(values: list[Any] | Interval, rng: np.random.Generator) -> Any:
    return values.draw(rng) if isinstance(values, Interval) else values[rng.integers(len(values))]


def as_settings(point: Mapping[str, Any]) -> dict[str, Any]:
    """{"options.bpm": 90} becomes {"options": {"bpm": 90}}."""
    settings: dict[str, Any] = {}
    for axis, value in point.items():
        *tables, name = axis.split(".")
        inner = settings
        for table in tables:
            inner[table] = check(table, inner.get(table, {}), Table())
            inner = inner[table]
        inner[name] = value
    return settings
