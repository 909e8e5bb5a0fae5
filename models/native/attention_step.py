"""One step of a transformer's attention, as `cores.attention` defines it, in one pass."""

from functools import partial
from typing import Any

from numpy import float32

from endless_hero.models.native.cells import exp_as_fraction
from endless_hero.models.native.compiled import kernel


@partial(kernel, fastmath={"contract", "reassoc"})  # or its sums would not vectorise
def attend_step(projected: Any, tape: Any, now: int, ages: Any, lags: Any, scratch: Any) -> None:
    """`projected` is game x (query, key, value) x head x channel. Outputs replace its queries.

    Its keys and values go to step `now` of `tape`: (key, value) x game x head x channel x step.
    """
    (lag_keys, lag_bias), scale = lags, float32(projected.shape[3] ** -0.5)
    for game, age in enumerate(ages):
        seen = min(age + 1, len(scratch))
        scores, steps = scratch[:seen], slice(now + 1 - seen, now + 1)
        for head in range(len(lag_keys)):
            own, biases = projected[game], lag_bias[head, 0, -seen:]
            for lag in range(seen):
                scores[lag] = biases[lag]
            for channel in range(own.shape[2]):
                for part in 0, 1:
                    tape[part, game, head, channel, now] = own[part + 1, head, channel]
                keys, by_lag = tape[0, game, head, channel, steps], lag_keys[head, channel, -seen:]
                query = own[0, head, channel] * scale
                for lag in range(seen):
                    scores[lag] += query * (keys[lag] + by_lag[lag])
            top, total = scores[0], float32(0)
            for lag in range(seen):
                top = max(top, scores[lag])
            for lag in range(seen):
                above, below = exp_as_fraction(scores[lag] - top)
                scores[lag] = above / below
                total += above / below
            for channel in range(own.shape[2]):
                values, output = tape[1, game, head, channel, steps], float32(0)
                for lag in range(seen):
                    output += scores[lag] * values[lag]
                own[0, head, channel] = output / total
