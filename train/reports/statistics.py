"""A robust mean, and intervals that say how far a figure can be trusted."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

RESAMPLES = 2_000


def interquartile_mean(values: Any) -> Any:
    """The mean of the middle half, along the last axis. A value on a quartile counts in part."""
    ordered = np.sort(values, axis=-1)
    count = ordered.shape[-1]
    return ordered @ np.diff(np.clip(np.arange(count + 1) / count, 0.25, 0.75)) * 2


def bootstrap_interval(
    *columns: Any, statistic: Callable[..., Any] = interquartile_mean, seed: int = 0
) -> tuple[float, float]:
    """The percentile bootstrap's 95% interval, the same every time. Columns are drawn by row."""
    from scipy.stats import bootstrap

    if len(columns[0]) == 1:
        return (float(statistic(*map(np.asarray, columns))),) * 2
    low, high = bootstrap(
        np.array(columns)[:, np.lexsort(columns)],
        lambda *drawn, axis: statistic(*drawn),  # the axis is always the last
        n_resamples=RESAMPLES,
        paired=True,
        method="percentile",
        rng=seed,
    ).confidence_interval
    return float(low), float(high)


def mean_interval(values: Sequence[float]) -> tuple[float, float]:
    """Student's 95% interval. With a handful of values, a bootstrap's would be too narrow."""
    from scipy.stats import sem, t

    margin = t.ppf(0.975, len(values) - 1) * sem(values)
    return float(np.mean(values) - margin), float(np.mean(values) + margin)


def median_interval(scores: Sequence[float], error: float) -> tuple[float, float]:
    """The sign test's interval, which misses with a chance of `error` at most, ties or not."""
    outside, ordered = _outside(len(scores), error), [-math.inf, *sorted(scores), math.inf]
    return float(ordered[outside]), float(ordered[-1 - outside])


@functools.lru_cache(maxsize=256)
def _outside(count: int, error: float) -> int:
    from scipy.stats import binom

    return int(np.count_nonzero(binom.cdf(np.arange(count), count, 0.5) <= error / 2))
