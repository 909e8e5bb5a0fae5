"""The numbers that describe episodes, and their means."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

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


def plain(value: Any) -> Any:
    """For `json.dumps(default=...)`: a numpy scalar or array as Python's own types."""
    return value.tolist()
