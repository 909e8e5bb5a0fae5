"""Calling a core that may be faulty, and refusing any call that breaks the protocol."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import torch
from torch import Tensor

from endless_hero.checks import UserError
from endless_hero.models.core import State


class Play(NamedTuple):
    inputs: Tensor
    starts: Tensor


class CoreProbe:
    def __init__(self, core: Any, width: int, dtype: torch.dtype) -> None:
        self.core, self._width, self._dtype = core, width, dtype

    def random_play(self, steps: int, games: int, start_share: float) -> Play:
        starts = torch.rand(steps, games) < start_share
        starts[0] = True
        return Play(torch.randn(steps, games, self._width, dtype=self._dtype), starts)

    def initial_state(self, games: int) -> State:
        with _blaming_the_core(f"in initial_state({games})"):
            state = self.core.initial_state(games)
        _require_state(state, games, "initial state")
        return tuple(part.to(self._dtype) if part.is_floating_point() else part for part in state)

    def outputs(self, play: Play, steps_a_call: int | None = None) -> Tensor:
        """From the initial state, and in one call unless told otherwise."""
        state, outputs = self.initial_state(play.starts.shape[1]), []
        for segment in zip(*(part.split(steps_a_call or len(part)) for part in play), strict=True):
            own, state = self.call(Play(*segment), state)
            outputs.append(own.clone())
        return torch.cat(outputs)

    @torch.enable_grad()
    def input_gradients(self, play: Play) -> Tensor:
        """Of the last step's outputs, in a random direction."""
        inputs = play.inputs.clone().requires_grad_()
        last = self.outputs(Play(inputs, play.starts))[-1]
        if not last.requires_grad:
            return torch.zeros_like(inputs)
        with _blaming_the_core("in its backward pass"):
            direction = torch.randn_like(last)
            return torch.autograd.grad(last, inputs, direction, materialize_grads=True)[0]

    def call(self, play: Play, state: State) -> tuple[Tensor, State]:
        given, before = Play(*map(torch.clone, play)), [part.clone() for part in state]
        steps, games = play.starts.shape
        with _blaming_the_core(f"on inputs of shape {tuple(play.inputs.shape)}"):
            result = self.core(given.inputs, state, given.starts)
        if not all(map(_identical, state, before)):
            raise UserError("the core changes its state in place, and must return a new one")
        if not all(map(_identical, given, play)):
            raise UserError("the core changes its inputs or starts in place")
        if not isinstance(result, tuple | list) or len(result) != 2:
            raise UserError(
                f"the core must return (outputs, state), but its result is {_described(result)}"
            )
        outputs, after = result
        if not isinstance(outputs, Tensor) or outputs.shape != play.inputs.shape:
            raise UserError(
                f"the core's outputs must have its inputs' shape, {steps} steps x {games} games x "
                f"width {self._width}, but are {_described(outputs)}"
            )
        _require_state(after, games, "returned state")
        if len(after) != len(state):
            raise UserError(
                f"the core was given a state of {len(state)} parts, and returned {len(after)}"
            )
        return outputs, after


@contextmanager
def _blaming_the_core(where: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise UserError(f"the core fails {where}: {type(error).__name__}: {error}") from error


def _require_state(state: Any, games: int, what: str) -> None:
    if not isinstance(state, tuple | list):
        raise UserError(f"the core's {what} must be a tuple of tensors, but is {_described(state)}")
    for place, part in enumerate(state):
        if not isinstance(part, Tensor) or part.shape[:1] != (games,):
            raise UserError(
                f"each part of the core's {what} must be a tensor, batch first, "
                f"but for a batch of {games} part {place} is {_described(part)}"
            )


def _identical(one: Tensor, other: Tensor) -> bool:
    return torch.equal(one, other) or (
        one.shape == other.shape and bool(((one == other) | (one.isnan() & other.isnan())).all())
    )


def _described(value: Any) -> str:
    if isinstance(value, Tensor):
        return f"a tensor of shape {tuple(value.shape)}"
    return f"of type {type(value).__name__}"
