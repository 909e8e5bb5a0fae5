"""What a scheduler judges an episode by."""

import math
import pkgutil
from collections.abc import Callable
from numbers import Real

import numpy as np

from endless_hero.checks import Number, Text, UserError, check, check_name
from endless_hero.curricula.scheduler import EpisodeResult

ANY_SCORE = Number(-1_000_000_000, 1_000_000_000)
MetricSource = str | Callable[[EpisodeResult], float]


class Metric:
    """A key of the final info, "return", "length", or a function of the `EpisodeResult`.

    A function can be named as "module:function".
    """

    def __init__(self, source: MetricSource) -> None:
        self.name = str(getattr(source, "__name__", source))
        self._function = source if callable(source) else None
        if not callable(source) and ":" in check("metric", source, Text()):
            try:
                self._function = pkgutil.resolve_name(source)
            except (ImportError, AttributeError, ValueError) as error:
                raise UserError(f"cannot load the metric {source}: {error}") from None
            if not callable(self._function):
                raise UserError(f"the metric {source} is not a function")

    def check_key(self, result: EpisodeResult) -> None:
        """Refuse a key that results lack. A function is left alone: this one may be made up."""
        if self._function is None:
            self(result)

    def __call__(self, result: EpisodeResult) -> float:
        if self._function is not None:
            score = self._function(result)
        else:
            figures = {**result.info, "return": result.episode_return, "length": result.length}
            check_name("metric", self.name, figures)
            score = figures[self.name]
        if not isinstance(score, Real | np.bool_) or not math.isfinite(score):
            raise UserError(f"the metric {self.name} must give a finite number, not {score!r}")
        return float(score)
