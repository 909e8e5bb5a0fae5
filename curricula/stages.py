"""The tasks that a scheduler chooses among, written as `stages` or as `ranges`."""

import itertools
import json
import math
from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np

from endless_hero.checks import Number, Table, UserError, check, plain
from endless_hero.options import DIFFICULTIES

Stages = Sequence[Mapping[str, Any]]
Ranges = Mapping[str, Sequence[float]]

EASY_TO_EXPERT = tuple({"difficulty": name} for name in DIFFICULTIES)
MAX_TASKS = 10_000
_WIDEST_COUNTED_RANGE, _DEFAULT_STEPS = 20, 10
_BOUND = Number(-(2**63), 2**63)


def range_values(ranges: Ranges) -> dict[str, list[Any]]:
    """The values of each `[from, to]` or `[from, to, step]`, in order. `to` is the target's."""
    if not check("ranges", ranges, Table()):
        raise UserError("ranges must name at least one option")
    return {name: _values(f"ranges.{name}", bounds) for name, bounds in plain(ranges).items()}


def _values(key: str, bounds: Any) -> list[Any]:
    if not isinstance(bounds, list | tuple) or len(bounds) not in (2, 3):
        raise UserError(f"{key} must be [from, to] or [from, to, step], not {bounds!r}")
    first, last, *given = (check(key, bound, _BOUND) for bound in bounds)
    whole, span = all(isinstance(bound, Integral) for bound in bounds), abs(last - first)
    if not span or (given and not given[0]):
        raise UserError(f"{key} must have two different ends, and a step other than 0")
    step = 1 if whole and span <= _WIDEST_COUNTED_RANGE else span / _DEFAULT_STEPS
    step = abs(given[0]) if given else step
    if span / step >= MAX_TASKS:
        raise UserError(f"{key} has more than {MAX_TASKS:,} values: give it a larger step")
    step, count = math.copysign(step, last - first), math.ceil(span / step - 1e-9)
    values = [*(first + number * step for number in range(count)), last]
    return [round(value) if whole else float(f"{value:.12g}") for value in values]


def ending_at(ranges: Ranges, target: Mapping[str, Any]) -> Ranges:
    """Each range that the target names a value in, cut short at that value."""
    cut = dict(ranges)
    for name, values in range_values(ranges).items():
        if name in target:
            check(f"target.{name}", target[name], Number(min(values), max(values)))
            cut[name] = [ranges[name][0], target[name], *ranges[name][2:]]
    # One that the target leaves at its start has nowhere to go.
    return {name: own for name, own in cut.items() if own[0] != own[1]} or cut


def path(stages: Stages | None, ranges: Ranges | None) -> list[dict[str, Any]]:
    """Tasks in order of difficulty. Ranges rise together."""
    if ranges is None or stages is not None:
        return _listed(stages, ranges)
    values = range_values(ranges)
    last = max(map(len, values.values())) - 1
    return [
        {name: own[round(stage * (len(own) - 1) / last)] for name, own in values.items()}
        for stage in range(last + 1)
    ]


def grid(stages: Stages | None, ranges: Ranges | None) -> list[dict[str, Any]]:
    """Tasks in no order but that the target is last. Ranges give every combination."""
    if ranges is None or stages is not None:
        return _listed(stages, ranges)
    return combinations(range_values(ranges))


def weights_toward_target(stages: Stages | None, ranges: Ranges | None, ratio: float) -> np.ndarray:
    """For each task of `grid`: 1 for the first, rising by equal factors to `ratio` for the target.

    In a grid of ranges, a task is as near to the target as its options are on average.
    """
    ratio = check("target_weight", ratio, Number(1, 1_000_000))
    sizes = map(len, range_values(ranges).values() if ranges else [_listed(stages, None)])
    nearness = np.meshgrid(*(np.linspace(0, 1, size) for size in sizes), indexing="ij")
    return ratio ** np.mean(nearness, axis=0).ravel()


def combinations(values: Mapping[str, Sequence[Any]]) -> list[dict[str, Any]]:
    if (count := math.prod(map(len, values.values()))) > MAX_TASKS:
        raise UserError(f"ranges make {count:,} tasks; the limit is {MAX_TASKS:,}")
    return [dict(zip(values, row, strict=True)) for row in itertools.product(*values.values())]


def _listed(stages: Stages | None, ranges: Ranges | None) -> list[dict[str, Any]]:
    if ranges is not None:
        raise UserError("give stages or ranges, not both")
    stages = EASY_TO_EXPERT if stages is None else plain(stages)
    if not isinstance(stages, list | tuple) or not 0 < len(stages) <= MAX_TASKS:
        raise UserError(
            f"stages must be a list of one or more tables of reset options, {MAX_TASKS:,} at most"
        )
    checked = [check("a stage", stage, Table()) for stage in stages]
    numbers = number_tasks(checked)
    for number, stage in enumerate(checked):
        if numbers[task_key(stage)] != number:
            raise UserError(f"stages must differ, but {stage} is listed twice")
    return checked


def task_key(options: Mapping[str, Any]) -> str:
    """The same for equal options, also once they have been through JSON."""
    return json.dumps(plain(options), sort_keys=True, default=str)


def number_tasks(tasks: Stages) -> dict[str, int]:
    return {task_key(task): number for number, task in enumerate(tasks)}
