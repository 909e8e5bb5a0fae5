"""The numbers that describe episodes, and their means."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from statistics import fmean, stdev
from typing import Any

import numpy as np

from endless_hero.train.games import Task

_NOT_FIGURES = ("song_seed", "task_id", "ground_truth_known")


def episode_figures(
    info: Mapping[str, Any], episode_return: float, length: int
) -> dict[str, float]:
    """The final info's numbers, by their keys, with the return and the length."""
    numbers = {
        key: float(value)
        for key, value in info.items()
        if isinstance(value, int | float) and math.isfinite(value) and key not in _NOT_FIGURES
    }
    return {**numbers, "return": float(episode_return), "length": float(length)}


def mean_figures(rows: Sequence[Mapping[str, float]]) -> dict[str, float]:
    columns = defaultdict(list)
    for row in rows:
        for key, value in row.items():
            columns[key].append(value)
    return {key: fmean(values) for key, values in columns.items()}


def summarise(rows: Sequence[Mapping[str, float]]) -> dict[str, Any]:
    """The means, with their standard errors."""
    means = mean_figures(rows)
    errors = {key: _standard_error([row[key] for row in rows if key in row]) for key in means}
    return {"means": means, "standard_errors": errors}


def _standard_error(values: list[float]) -> float | None:
    return stdev(values) / math.sqrt(len(values)) if len(values) > 1 else None


def headline_figure(tasks: Sequence[Task], reported: Collection[str] | None = None) -> str:
    """The figure that says most about play on all of these tasks.

    `reported` names the figures that they gave, if that is known.
    """
    if all(task.is_ours and task.may_be_endless for task in tasks):
        return "progress"
    has_accuracy = "accuracy" in reported if reported else all(task.is_ours for task in tasks)
    return "accuracy" if has_accuracy else "return"


def meaningless_figures(tasks: Sequence[Task]) -> list[str]:
    """The figures that these tasks report, but that no play could change."""
    # An endless game is a success only at a `target_progress`.
    unwinnable = all(
        task.is_ours and np.all(task.named.get("endless")) and "target_progress" not in task.named
        for task in tasks
    )
    return ["success"] * unwinnable


def meaningful_means(result: Mapping[str, Any]) -> dict[str, float]:
    """Those of an evaluation's means that are worth showing."""
    return {key: own for key, own in result["means"].items() if key not in result["meaningless"]}


def plain(value: Any) -> Any:
    """For `json.dumps(default=...)`: a numpy scalar or array as Python's own types."""
    return value.tolist()
