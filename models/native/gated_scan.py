"""A GRU or an LSTM over a whole segment, with its gradient written out.

torch's own cannot clear one game's state in the middle of a call, and left to autograd, every step
costs some forty small calls. Here it costs one product and one kernel, each way.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from endless_hero.models.core import State
from endless_hero.models.native.compiled import array, empty
from endless_hero.models.native.products import fixed_linear, linear, multiplier, product

Cell = tuple[Callable[..., None], Callable[..., None]]
"""A step and its gradient, from `cells`."""
Step = Callable[[np.ndarray, State, np.ndarray], tuple[np.ndarray, State]]
"""A core's `forward` for one step, on arrays with no axis of time, with weights that are fixed."""


def gated_scan(
    cell: Cell, rnn: Any, inputs: Tensor, state: State, starts: Tensor
) -> tuple[Tensor, State]:
    """A core's `forward`."""
    given = linear(inputs, rnn.weight_ih_l0, rnn.bias_ih_l0)
    starts = starts.expand(inputs.shape[:2])  # or raise, since no kernel checks bounds
    outputs, *last = _Scan.apply(cell, starts, given, rnn.weight_hh_l0, rnn.bias_hh_l0, *state)
    return outputs, tuple(last)


def gated_step(step: Callable[..., None], rnn: Any) -> Step:
    from_inputs = fixed_linear(rnn.weight_ih_l0, rnn.bias_ih_l0)
    from_state = fixed_linear(rnn.weight_hh_l0, rnn.bias_hh_l0)

    def advance(inputs: np.ndarray, state: State, starts: np.ndarray) -> tuple[np.ndarray, State]:
        _, states, *_, outputs = _run(step, from_state, starts[None], from_inputs(inputs), state)
        return outputs[0], tuple(map(torch.from_numpy, states[:, 1]))

    return advance


def _run(step: Any, from_state: Any, starts: np.ndarray, given: np.ndarray, state: State) -> Any:
    """The tables of `cells`, filled in."""
    (steps, games), width = starts.shape, state[0].shape[1]
    given = given.reshape(steps, games, len(state) + 2, width)  # a GRU has 3 gates, an LSTM 4
    keeps = np.ones((steps + 1, games), np.float32)
    keeps[:-1] = ~starts
    states = np.empty((len(state), steps + 1, games, width), np.float32)
    for first, part in zip(states[:, 0], state, strict=True):
        np.multiply(part.numpy(), keeps[0, :, None], out=first)
    gates, squashed = empty(*given.shape), np.empty_like(states[0, 1:])
    tables = keeps, states, gates, squashed, given, empty(steps, games, width)
    for time, sums in enumerate(gates.reshape(steps, games, -1)):
        from_state(states[0, time], sums)
        step(tables, time)
    return tables


class _Scan(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, cell: Cell, starts: Tensor, *tensors: Tensor) -> tuple[Tensor, ...]:
        given, from_state = array(tensors[0]), fixed_linear(*tensors[1:3])
        *tables, _, outputs = _run(cell[0], from_state, starts.numpy(), given, tensors[3:])
        ctx.gradient, ctx.tables = cell[1], tables
        ctx.save_for_backward(tensors[1])
        return torch.from_numpy(outputs), *map(torch.tensor, tables[1][:, -1])

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, *output_grads: Tensor) -> tuple[Tensor | None, ...]:
        by_outputs, *by_last, weight = map(array, (*output_grads, *ctx.saved_tensors))
        keeps, states, gates, _ = ctx.tables
        (steps, games, width), is_lstm = by_outputs.shape, len(states) == 2
        by_gates, by_state = empty(*gates.shape), empty(2, games, width)
        by_given = by_gates if is_lstm else empty(*gates.shape)
        by_state[0], by_state[1] = by_last[0], by_last[1] if is_lstm else 0
        tables = *ctx.tables, by_given, by_gates, by_outputs, by_state
        by_sums, to_state = by_gates.reshape(steps, games, -1), multiplier(weight)
        for time in reversed(range(steps)):
            ctx.gradient(tables, time)
            to_state(by_sums[time], by_state[0])
        by_first = (by_state if is_lstm else by_state.sum(0, keepdims=True)) * keeps[0, :, None]
        by_rows = by_sums.reshape(steps * games, -1)
        by_weight = product(by_rows.T, states[0, :-1].reshape(-1, width))
        grads = by_given.reshape(steps, games, -1), by_weight, by_rows.sum(axis=0), *by_first
        return None, None, *map(torch.from_numpy, grads)
