"""The extension point for memory."""

from collections.abc import Iterable
from typing import Protocol

import torch
from torch import Tensor

State = tuple[Tensor, ...]
"""A core's memory: tensors with the batch first."""


class Core(Protocol):
    """A `torch.nn.Module`, built as `Class(width, **model_args)`, that carries memory in time.

    Its state is explicit tensors, batch first, which it never changes in place.
    """

    def initial_state(self, batch: int) -> State:
        """The memory of a batch that has seen nothing. The caller moves it to the device."""
        ...

    def __call__(self, inputs: Tensor, state: State, starts: Tensor, /) -> tuple[Tensor, State]:
        """Map inputs to outputs, both time x batch x width, and return the state after them.

        Where `starts` (time x batch, bool) is true, that step begins an episode and nothing
        earlier may affect it. Acting is the case of one time step.
        """
        ...


def count_reals(tensors: Iterable[Tensor]) -> int:
    """The size of weights or of a state. A complex number is two reals."""
    return sum(own.numel() * (2 if own.is_complex() else 1) for own in tensors)


def episode_ages(starts: Tensor, age_before: Tensor) -> Tensor:
    """How many earlier steps of its own episode each step has, as time x batch.

    With 5 steps behind it, starts of [0, 0, 1, 0] give ages of [5, 6, 0, 1].
    """
    time = torch.arange(len(starts), device=starts.device)[:, None]
    return time - torch.where(starts, time, -age_before).cummax(dim=0).values
