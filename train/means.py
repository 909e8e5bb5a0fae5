"""Episodes' figures as means, with their standard errors."""

import math
from collections.abc import Mapping, Sequence
from statistics import stdev
from typing import Any

from endless_hero.train.figures import mean_figures


def summarise(rows: Sequence[Mapping[str, float]]) -> dict[str, Any]:
    means = mean_figures(rows)
    errors = {key: _standard_error([row[key] for row in rows if key in row]) for key in means}
    return {"means": means, "standard_errors": errors}


def _standard_error(values: list[float]) -> float | None:
    return stdev(values) / math.sqrt(len(values)) if len(values) > 1 else None
