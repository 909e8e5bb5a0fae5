"""A GRU or an LSTM over a whole segment, with its gradient written out.

torch's own cannot clear one game's state in the middle of a call, and left to autograd, every step
costs some forty small calls. Here it costs one product and one kernel, each way.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.autograd.function import once_differentiable

from endless_hero.models.core import State
from endless_hero.models.native.compiled import array, empty
from endless_hero.models.native.products import by_rows, fixed_linear, linear, multiply

Cell = tuple[Callable[..., None], Callable[..., None]]
"""A step and its gradient, from `cells`."""
Step = Callable[[np.ndarray, State, np.ndarray], tuple[np.ndarray, State]]
"""A core's `forward` for one step, on arrays with no axis of time, with weights that are fixed."""


def gated_scan(
    cell: Cell, rnn: nn.RNNBase, inputs: Tensor, starts: Tensor, hidden: Tensor, memory: Tensor
) -> tuple[Tensor, Tensor]:
    """Every step's output, and the last step's memory."""
    given = linear(inputs, rnn.weight_ih_l0, rnn.bias_ih_l0)
    keeps = (~starts.numpy()[..., None]).astype(np.float32)
    arguments = cell, keeps, given, hidden, memory, rnn.weight_hh_l0, rnn.bias_hh_l0
    return _Scan.apply(*arguments) if torch.is_grad_enabled() else _forward(*arguments)[0]


def gated_step(step: Callable[..., None], rnn: nn.RNNBase) -> Step:
    from_inputs = fixed_linear(rnn.weight_ih_l0, rnn.bias_ih_l0)
    from_state = fixed_linear(rnn.weight_hh_l0, rnn.bias_hh_l0)

    def advance(inputs: np.ndarray, state: State, starts: np.ndarray) -> tuple[np.ndarray, State]:
        keeps, (games, width) = (~starts[:, None]).astype(np.float32), inputs.shape
        before = [part.numpy() * keeps for part in state]
        sums = from_inputs(inputs), from_state(before[0])
        after = np.empty((3, games, width), np.float32)
        step(*(own.reshape(games, -1, width) for own in sums), after[2], before[-1], after[:2])
        return after[0], tuple(map(torch.from_numpy, after[: len(state)]))

    return advance


def _forward(cell: Cell, keeps: np.ndarray, *tensors: Tensor) -> tuple[Any, Any]:
    given, hidden, memory, weight, bias = map(array, tensors)
    (steps, games, _), width = given.shape, weight.shape[1]
    given, weight, bias = given.reshape(steps, games, -1, width), by_rows(weight.T), bias[None]
    gates, tables = empty(*given.shape), empty(3, steps, games, width)
    outputs, before, squashed = empty(steps, games, width), tables[:2], tables[2]
    state = np.stack([hidden, memory])
    for time in range(steps):
        np.multiply(state, keeps[time], out=before[:, time])
        multiply(before[0, time], weight, bias, out=gates[time].reshape(games, -1))
        cell[0](given[time], gates[time], squashed[time], before[1, time], state)
        outputs[time] = state[0]
    return (torch.from_numpy(outputs), torch.from_numpy(state[1])), (gates, squashed, before)


class _Scan(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, cell: Cell, keeps: np.ndarray, *tensors: Tensor) -> tuple[Tensor, Tensor]:
        results, ctx.tables = _forward(cell, keeps, *tensors)
        ctx.gradient, ctx.keeps = cell[1], keeps
        ctx.save_for_backward(tensors[3])
        return results

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, *output_grads: Tensor) -> tuple[Tensor | None, ...]:
        by_outputs, by_memory, weight = map(array, (*output_grads, *ctx.saved_tensors))
        gates, squashed, before = ctx.tables
        steps, games, width = squashed.shape
        by_given, by_gates = empty(2, *gates.shape)
        by_state = np.stack([np.zeros_like(by_memory), by_memory], out=empty(2, games, width))
        for time in reversed(range(steps)):
            by_state[0] += by_outputs[time]
            ctx.gradient(
                by_given[time],
                by_gates[time],
                gates[time],
                squashed[time],
                before[1, time],
                by_state,
            )
            multiply(by_gates[time].reshape(games, -1), weight, out=by_state[0])
            by_state *= ctx.keeps[time]
        by_sums = by_gates.reshape(steps * games, -1)
        by_weight = multiply(by_sums.T, before[0].reshape(-1, width))
        grads = by_given.reshape(steps, games, -1), *by_state, by_weight
        return None, None, *map(torch.from_numpy, grads), torch.from_numpy(by_sums).sum(dim=0)
