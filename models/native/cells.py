"""All of a GRU's or an LSTM's step but its matrix products, in one pass, and its gradient.

Both have a `state` of two parts. The first goes through the recurrent weights. The second is the
`memory` that a gate keeps: the LSTM's cell, and for the GRU the first part again.

A step is given the inputs' share of each gate's sum. It finds the state's share in `gates`, and
leaves there and in `squashed` what its gradient needs. Both shares are game x gate x unit.
"""

from typing import Any

from numpy import float32

from endless_hero.models.native.compiled import inlined, kernel

_ONE, _SATURATED = float32(1), float32(30)


@inlined
def _exp_as_fraction(x: Any) -> tuple[Any, Any]:
    """The eighth power of Padé's cubic fraction for exp(x / 8). Unlike `exp`, it vectorises."""
    x = _SATURATED if x > _SATURATED else x
    x = -_SATURATED if x < -_SATURATED else x
    even = _ONE + x * x * float32(1 / 640)
    odd = x * (float32(1 / 16) + x * x * float32(1 / 61_440))
    return (even + odd) ** 8, (even - odd) ** 8


@inlined
def sigmoid(x: Any) -> Any:
    above, below = _exp_as_fraction(x)
    return above / (above + below)


@inlined
def tanh(x: Any) -> Any:
    above, below = _exp_as_fraction(x + x)
    return (above - below) / (above + below)


@kernel
def gru_step(given: Any, gates: Any, squashed: Any, memory: Any, state: Any) -> None:
    for game in range(len(memory)):
        own, sums = gates[game], given[game]
        for gate in range(2):
            for unit in range(memory.shape[1]):
                own[gate, unit] = sigmoid(own[gate, unit] + sums[gate, unit])
        for unit in range(memory.shape[1]):
            squashed[game, unit] = tanh(sums[2, unit] + own[0, unit] * own[2, unit])
        for unit in range(memory.shape[1]):
            candidate = squashed[game, unit]
            hidden = candidate + own[1, unit] * (memory[game, unit] - candidate)
            state[0, game, unit] = state[1, game, unit] = hidden


@kernel
def gru_gradient(
    by_given: Any, by_gates: Any, gates: Any, squashed: Any, memory: Any, by_state: Any
) -> None:
    for game in range(len(memory)):
        own = gates[game]
        for unit in range(memory.shape[1]):
            reset, update, candidate = own[0, unit], own[1, unit], squashed[game, unit]
            by_hidden = by_state[0, game, unit] + by_state[1, game, unit]
            by_blend = by_hidden * (_ONE - update)
            by_candidate = by_blend * (_ONE - candidate * candidate)
            by_reset = by_candidate * own[2, unit] * reset * (_ONE - reset)
            by_update = by_blend * update * (memory[game, unit] - candidate)
            by_given[game, 0, unit] = by_gates[game, 0, unit] = by_reset
            by_given[game, 1, unit] = by_gates[game, 1, unit] = by_update
            by_given[game, 2, unit], by_gates[game, 2, unit] = by_candidate, by_candidate * reset
            by_state[1, game, unit] = by_hidden * update


@kernel
def lstm_step(given: Any, gates: Any, squashed: Any, memory: Any, state: Any) -> None:
    for game in range(len(memory)):
        own, sums = gates[game], given[game]
        for gate in 0, 1, 3:
            for unit in range(memory.shape[1]):
                own[gate, unit] = sigmoid(own[gate, unit] + sums[gate, unit])
        for unit in range(memory.shape[1]):
            own[2, unit] = tanh(own[2, unit] + sums[2, unit])
        for unit in range(memory.shape[1]):
            cell = own[1, unit] * memory[game, unit] + own[0, unit] * own[2, unit]
            squashed[game, unit] = shown = tanh(cell)
            state[0, game, unit], state[1, game, unit] = own[3, unit] * shown, cell


@kernel
def lstm_gradient(
    by_given: Any, by_gates: Any, gates: Any, squashed: Any, memory: Any, by_state: Any
) -> None:
    for game in range(len(memory)):
        own, by_own = gates[game], by_gates[game]
        for unit in range(memory.shape[1]):
            write, forget, candidate, read = own[0, unit], own[1, unit], own[2, unit], own[3, unit]
            by_hidden, shown = by_state[0, game, unit], squashed[game, unit]
            by_cell = by_state[1, game, unit] + by_hidden * read * (_ONE - shown * shown)
            by_own[0, unit] = by_cell * candidate * write * (_ONE - write)
            by_own[1, unit] = by_cell * memory[game, unit] * forget * (_ONE - forget)
            by_own[2, unit] = by_cell * write * (_ONE - candidate * candidate)
            by_own[3, unit] = by_hidden * shown * read * (_ONE - read)
            by_state[1, game, unit] = by_cell * forget
        for gate in range(4):
            for unit in range(memory.shape[1]):
                by_given[game, gate, unit] = by_own[gate, unit]
