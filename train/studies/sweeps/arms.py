"""A sweep's sets of arms, and the combinations of one arm from each set."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from endless_hero.checks import Table, UserError, check, check_name
from endless_hero.train.studies.sweeps.axes import Axes, read_axes

PLAIN_SET = "arm"
"""The name of the set that `[arms]` holds."""


@dataclass(frozen=True)
class Layer:
    """What one table of the file adds to a trial."""

    key: str
    settings: dict[str, Any]
    axes: Axes


@dataclass(frozen=True)
class Arm:
    layer: Layer
    pairings: dict[tuple[str, str], Layer]
    """What it adds only when it meets this arm of this other set."""


ArmSets = dict[str, dict[str, Arm]]


def read_arm_sets(document: Mapping[str, Any]) -> ArmSets:
    """Each set by its name, which is also the name of its axis."""
    keys, tables = {}, {}
    if arms := check("arms", document.get("arms", {}), Table()):
        keys[PLAIN_SET], tables[PLAIN_SET] = "arms", arms
    for name, arms in check("arm_sets", document.get("arm_sets", {}), Table()).items():
        key = f"arm_sets.{name}"
        if name == "seed" or name in tables:
            raise UserError(f"{key}: the name {name} is taken, so give the set another")
        keys[name], tables[name] = key, check(key, arms, Table())
        if not arms:
            raise UserError(f"{key} has no arms")
    return {
        name: {
            arm: _arm(f"{keys[name]}.{arm}", table, {n: t for n, t in tables.items() if n != name})
            for arm, table in arms.items()
        }
        for name, arms in tables.items()
    }


def _arm(key: str, table: Any, other_sets: Mapping[str, Mapping[str, Any]]) -> Arm:
    table = dict(check(key, table, Table()))
    pairings = {}
    for name, arms in check(f"{key}.with", table.pop("with", {}), Table()).items():
        check_name(f"other set of arms in {key}.with", name, other_sets)
        for arm, own in check(f"{key}.with.{name}", arms, Table()).items():
            check_name(f"arm in {key}.with.{name}", arm, other_sets[name])
            pairings[name, arm] = _layer(f"{key}.with.{name}.{arm}", own)
    return Arm(_layer(key, table), pairings)


def _layer(key: str, table: Any) -> Layer:
    settings = dict(check(key, table, Table()))
    axes = read_axes(f"{key}.axes", settings.pop("axes", {}))
    return Layer(key, settings, axes)


def crossed(sets: ArmSets) -> Iterator[tuple[dict[str, str], list[Layer]]]:
    """Each choice of an arm from every set, with its layers from the lowest to the highest."""
    for names in itertools.product(*sets.values()):
        choice = dict(zip(sets, names, strict=True))
        arms = [sets[name][arm] for name, arm in choice.items()]
        pairings = [
            layer for arm in arms for met, layer in arm.pairings.items() if met in choice.items()
        ]
        yield choice, [*(arm.layer for arm in arms), *pairings]
