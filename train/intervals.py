"""A robust mean over seeds, and how far it can be trusted."""

from typing import Any

import numpy as np

RESAMPLES = 2_000


def interquartile_mean(values: Any) -> Any:
    """The mean of the middle half, along the last axis. A value on a quartile counts in part."""
    ordered = np.sort(values, axis=-1)
    count = ordered.shape[-1]
    return ordered @ np.diff(np.clip(np.arange(count + 1) / count, 0.25, 0.75)) * 2


def bootstrap_interval(values: Any) -> tuple[float, float]:
    """The percentile bootstrap's 95% interval of the interquartile mean, the same every time."""
    resampled = np.random.default_rng(0).choice(np.sort(values), (RESAMPLES, len(values)))
    low, high = np.percentile(interquartile_mean(resampled), [2.5, 97.5])
    return float(low), float(high)
