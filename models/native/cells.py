"""All of a GRU's or an LSTM's step but its matrix products, and its gradient.

Tables are time x game x gate x unit, or have no gates. `states` has one for each part of the state
that a step begins with, which `keeps` has cleared where an episode starts.

A step is `given` the inputs' share of each gate's sum. It finds the state's share in `gates`, and
leaves there and in `squashed` what its gradient needs. Loops touch few arrays, so they vectorise.
"""

from typing import Any

from numpy import float32

from endless_hero.models.native.compiled import inlined, kernel

_ONE, _SATURATED = float32(1), float32(30)


@inlined
def exp_as_fraction(x: Any) -> tuple[Any, Any]:
    """The eighth power of Padé's cubic fraction for exp(x / 8). Unlike `exp`, it vectorises."""
    x = _SATURATED if x > _SATURATED else x
    x = -_SATURATED if x < -_SATURATED else x
    even = _ONE + x * x * float32(1 / 640)
    odd = x * (float32(1 / 16) + x * x * float32(1 / 61_440))
    return (even + odd) ** 8, (even - odd) ** 8


@inlined
def sigmoid(x: Any) -> Any:
    above, below = exp_as_fraction(x)
    return above / (above + below)


@inlined
def tanh(x: Any) -> Any:
    above, below = exp_as_fraction(x + x)
    return (above - below) / (above + below)


@kernel
def gru_step(tables: Any, time: int) -> None:
    keeps, states, gates, squashed, given, output = tables
    for game, keep in enumerate(keeps[time + 1]):
        own, sums, candidates = gates[time, game], given[time, game], squashed[time, game]
        before, after = states[0, time, game], states[0, time + 1, game]
        for gate in range(2):
            for unit in range(len(after)):
                own[gate, unit] = sigmoid(own[gate, unit] + sums[gate, unit])
        for unit in range(len(after)):
            candidates[unit] = tanh(sums[2, unit] + own[0, unit] * own[2, unit])
        for unit in range(len(after)):
            hidden = candidates[unit] + own[1, unit] * (before[unit] - candidates[unit])
            output[time, game, unit], after[unit] = hidden, keep * hidden


@kernel
def gru_gradient(tables: Any, time: int) -> None:
    keeps, states, gates, squashed, by_given, by_gates, by_output, by_state = tables
    for game, keep in enumerate(keeps[time + 1]):
        own, by_own, by_sums = gates[time, game], by_gates[time, game], by_given[time, game]
        before, candidates = states[0, time, game], squashed[time, game]
        by_hidden, by_kept = by_state[0, game], by_state[1, game]
        for unit in range(len(before)):
            by_hidden[unit] = by_output[time, game, unit] + keep * (by_hidden[unit] + by_kept[unit])
        for unit in range(len(before)):
            by_kept[unit] = by_hidden[unit] * own[1, unit]
        for unit in range(len(before)):
            by_blend, candidate = by_hidden[unit] * (_ONE - own[1, unit]), candidates[unit]
            by_sums[1, unit] = by_blend * own[1, unit] * (before[unit] - candidate)
            by_sums[2, unit] = by_blend * (_ONE - candidate * candidate)
        for unit in range(len(before)):
            by_own[2, unit] = by_reset_share = by_sums[2, unit] * own[0, unit]
            by_sums[0, unit] = by_reset_share * own[2, unit] * (_ONE - own[0, unit])
        for gate in range(2):
            for unit in range(len(before)):
                by_own[gate, unit] = by_sums[gate, unit]


@kernel
def lstm_step(tables: Any, time: int) -> None:
    keeps, states, gates, squashed, given, output = tables
    for game, keep in enumerate(keeps[time + 1]):
        own, sums, shown = gates[time, game], given[time, game], squashed[time, game]
        before, after = states[1, time, game], states[1, time + 1, game]
        for gate in 0, 1, 3:
            for unit in range(len(after)):
                own[gate, unit] = sigmoid(own[gate, unit] + sums[gate, unit])
        for unit in range(len(after)):
            own[2, unit] = tanh(own[2, unit] + sums[2, unit])
        for unit in range(len(after)):
            cell = own[1, unit] * before[unit] + own[0, unit] * own[2, unit]
            shown[unit], after[unit] = tanh(cell), keep * cell
        for unit in range(len(after)):
            hidden = own[3, unit] * shown[unit]
            output[time, game, unit], states[0, time + 1, game, unit] = hidden, keep * hidden


@kernel
def lstm_gradient(tables: Any, time: int) -> None:
    keeps, states, gates, squashed, _, by_gates, by_output, by_state = tables
    for game, keep in enumerate(keeps[time + 1]):
        own, by_own, shown = gates[time, game], by_gates[time, game], squashed[time, game]
        before, by_hidden, by_cell = states[1, time, game], by_state[0, game], by_state[1, game]
        for unit in range(len(before)):
            by_hidden[unit] = (by_output[time, game, unit] + keep * by_hidden[unit]) * own[3, unit]
        for unit in range(len(before)):
            by_own[3, unit] = by_hidden[unit] * shown[unit] * (_ONE - own[3, unit])
            by_cell[unit] = keep * by_cell[unit] + by_hidden[unit] * (_ONE - shown[unit] ** 2)
        for unit in range(len(before)):
            by_write, candidate = by_cell[unit] * own[0, unit], own[2, unit]
            by_own[0, unit] = by_write * candidate * (_ONE - own[0, unit])
            by_own[2, unit] = by_write * (_ONE - candidate * candidate)
        for unit in range(len(before)):
            by_cell[unit] = by_kept = by_cell[unit] * own[1, unit]
            by_own[1, unit] = by_kept * before[unit] * (_ONE - own[1, unit])
