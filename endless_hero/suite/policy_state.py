"""What a user's policy holds, be it an object, a method or a closure: its memory and weights."""

import gc
import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from types import FrameType, FunctionType, GeneratorType, ModuleType
from typing import Any

import gymnasium as gym
import numpy as np

DEPTH = 12  # references from the policy; an attribute takes two
# What is larger is a replay buffer or a dataset, and no policy's memory.
MOST_ITEMS, MOST_NUMBERS = 10_000, 2**24
_NOT_ITS_OWN = type, ModuleType, FrameType, GeneratorType, gym.Env, gym.vector.VectorEnv


def is_privileged(policy: Any) -> bool:
    """Whether it says that it is, or calls a policy that does."""
    held = (own for own in _held_by(policy) if callable(own))
    return any(
        getattr(type(own), "privileged", None) is True
        or getattr(own, "__dict__", {}).get("privileged") is True
        for own in held
    )


def holds_nan(policy: Any) -> bool:
    return any(bool((own != own).any()) for own in _held_by(policy) if _is_dense(own))


@contextmanager
def memory_kept(policy: Any) -> Iterator[None]:
    """Afterwards its arrays, and all that holds them, are as they were.

    A copy of the policy would not do: a model that is in training can seldom be copied, and a
    copy of a function shares its variables.
    """
    with ExitStack() as restore:
        for own in _held_by(policy):
            if _is_dense(own) and not getattr(own, "requires_grad", False):
                saved = own.copy() if isinstance(own, np.ndarray) else own.clone()
                restore.callback(_write_back, own, saved)
            elif isinstance(own, dict) and _has_arrays(*own.values()):
                restore.callback(own.update, {**own})
            elif isinstance(own, list | deque) and _has_arrays(*own):
                restore.callback(own.extend, [*own])
                restore.callback(own.clear)
            elif isinstance(own, FunctionType):
                for value, assign in _variables(own):
                    if _has_arrays(value):
                        restore.callback(assign, value)
        yield


def _held_by(policy: Any) -> list[Any]:
    found: dict[int, Any] = {}
    level = [policy]
    for _ in range(DEPTH):
        new = {id(own): own for own in level if id(own) not in found and _may_be_its_own(own)}
        found |= new
        level = [part for own in new.values() if not _is_array(own) for part in _parts(own)]
    return list(found.values())


def _may_be_its_own(value: Any) -> bool:
    if issubclass(type(value), list | tuple | dict | deque):
        return len(value) <= MOST_ITEMS
    return not issubclass(type(value), _NOT_ITS_OWN)


def _parts(value: Any) -> list[Any]:
    if isinstance(value, FunctionType):  # and not all the globals of its module
        return [value.__defaults__, vars(value), *(own for own, _ in _variables(value))]
    attributes = [vars(value)] if type(value).__dictoffset__ else []
    return attributes + gc.get_referents(value)


def _variables(function: FunctionType) -> Iterator[tuple[Any, Callable[[Any], None]]]:
    """The value of each outer variable that it names, and a way to assign to that variable."""
    for cell in function.__closure__ or ():
        for value in gc.get_referents(cell):  # none, if it is unassigned
            yield value, partial(setattr, cell, "cell_contents")
    for name in function.__globals__.keys() & function.__code__.co_names:
        yield function.__globals__[name], partial(function.__globals__.__setitem__, name)


def _is_array(value: Any) -> bool:
    return hasattr(type(value), "__array__") and getattr(value, "ndim", 0) > 0


def _has_arrays(*values: Any) -> bool:
    return any(_has_arrays(*own) if isinstance(own, tuple) else _is_array(own) for own in values)


def _is_dense(value: Any) -> bool:
    """An array of NumPy or torch, which can be changed in place."""
    if isinstance(value, np.ndarray):
        return value.size <= MOST_NUMBERS and value.dtype.kind in "biufc"
    torch = sys.modules.get("torch")
    if torch is None or not isinstance(value, torch.Tensor):
        return False
    return value.layout is torch.strided and value.numel() <= MOST_NUMBERS


def _write_back(array: Any, saved: Any) -> None:
    if ((array == saved) | ((array != array) & (saved != saved))).all():
        return
    if isinstance(array, np.ndarray):
        array[...] = saved
    else:
        with sys.modules["torch"].inference_mode():  # in which it may have been made
            array.copy_(saved)
