"""Between an env's spaces and a network's tensors: one array of observations, one of actions."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from gymnasium import spaces

from endless_hero.checks import UserError

_ARRAYS = spaces.Box, spaces.Discrete, spaces.MultiDiscrete, spaces.MultiBinary


class Part(NamedTuple):
    keys: tuple[Any, ...]
    """The way to it through Dicts and Tuples."""
    space: Any

    @property
    def name(self) -> str:
        return "observation" + "".join(f"[{key!r}]" for key in self.keys)

    def of(self, observations: Any) -> Any:
        for key in self.keys:
            observations = observations[key]
        return observations

    @property
    def is_text(self) -> bool:
        return self.space.dtype is not None and self.space.dtype.kind in "SU"


def _parts(space: spaces.Space[Any], keys: tuple[Any, ...] = ()) -> Iterator[Part]:
    if not isinstance(space, spaces.Dict | spaces.Tuple):
        yield Part(keys, space)
        return
    for key, inner in space.items() if isinstance(space, spaces.Dict) else enumerate(space):
        yield from _parts(inner, (*keys, key))


def _fits_a_byte(space: Any) -> bool:
    if isinstance(space, spaces.Discrete):
        return bool(0 <= space.start <= 256 - space.n)
    return isinstance(space, spaces.MultiBinary) or space.dtype == np.uint8


class ObservationCoder:
    """Stores each observation as one array. Several parts lie flat, end to end, without text."""

    def __init__(self, space: spaces.Space[Any]) -> None:
        self.parts = [part for part in _parts(space) if not part.is_text]
        self.left_out = [part.name for part in _parts(space) if part.is_text]
        if not self.parts:
            raise UserError(f"observations must hold some numbers, but they are {space}")
        for part in self.parts:
            if not isinstance(part.space, _ARRAYS):
                raise UserError(
                    f"the {part.name} must be a Box, Discrete, MultiDiscrete or MultiBinary, "
                    f"or a Dict or Tuple of those, not {part.space}"
                )
        shapes = [part.space.shape for part in self.parts]
        self._ends = np.cumsum([math.prod(shape) for shape in shapes]).tolist()
        self.shape: tuple[int, ...] = shapes[0] if len(shapes) == 1 else (self._ends[-1],)
        dtype = self.parts[0].space.dtype
        if len(shapes) > 1:
            dtype = np.uint8 if all(_fits_a_byte(part.space) for part in self.parts) else np.float32
        self.dtype = np.dtype(np.float32 if dtype == np.float64 else dtype)
        self.bytes_each = self._ends[-1] * self.dtype.itemsize

    def pack(self, observations: Any, into: np.ndarray | None = None) -> np.ndarray:
        """A batch from a vector env. Always a copy, since the env may use its arrays again."""
        for part, start, end in zip(self.parts, [0, *self._ends], self._ends, strict=False):
            values = np.asarray(part.of(observations))
            if into is None:
                into = np.empty((len(values), *self.shape), self.dtype)
            into.reshape(len(into), -1)[:, start:end] = values.reshape(len(into), -1)
        assert into is not None
        return into


class ActionCoder:
    """Turns an agent's actions into the env's.

    For each entry an agent picks one of `counts` choices, from 0. If `continuous`, it gives a
    number instead, where -1 and 1 stand for the entry's bounds if it has both.
    """

    def __init__(self, space: spaces.Space[Any]) -> None:
        self._space: Any = space
        self.continuous = isinstance(space, spaces.Box)
        if isinstance(space, spaces.Discrete):
            self.counts = [int(space.n)]
        elif isinstance(space, spaces.MultiDiscrete):
            self.counts = space.nvec.ravel().tolist()
        elif isinstance(space, spaces.MultiBinary):
            self.counts = [2] * math.prod(space.shape)
        elif isinstance(space, spaces.Box):
            self.counts = [1] * math.prod(space.shape)
        else:
            raise UserError(
                f"actions must be Discrete, MultiDiscrete, MultiBinary or Box, not {space}"
            )

    def blank(self, games: int) -> np.ndarray:
        """What stands for the last action before there is one."""
        return np.zeros((games, len(self.counts)), np.float32 if self.continuous else np.int64)

    def for_env(self, actions: torch.Tensor) -> np.ndarray:
        space = self._space
        values = actions.cpu().numpy().reshape(-1, *space.shape)
        if not self.continuous:
            return (values + getattr(space, "start", 0)).astype(space.dtype)
        low, span = self._range()
        values = low + (values.astype(float) + 1) / 2 * span
        values = values if space.dtype.kind == "f" else values.round()
        return values.clip(space.low, space.high).astype(space.dtype)

    def of_env(self, actions: Any) -> np.ndarray:
        """The other way: a batch of the env's actions, as an agent would have given them."""
        values = np.reshape(actions, (-1, *self._space.shape))
        if self.continuous:
            low, span = self._range()
            values = (2 * (values - low) / np.where(span, span, 1) - 1).astype(np.float32)
        else:
            values = values.astype(np.int64) - getattr(self._space, "start", 0)
        return values.reshape(len(values), -1)

    def _range(self) -> tuple[np.ndarray, np.ndarray]:
        """Where each entry's range begins, and how wide it is."""
        space = self._space
        # Some envs write the largest float for "no bound".
        bounded = (space.low > -1e30) & (space.high < 1e30)
        low, high = np.where(bounded, space.low, -1.0), np.where(bounded, space.high, 1.0)
        return low, high.astype(float) - low
