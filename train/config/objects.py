"""Names for the classes and objects that Python callers give, since a run stores only text."""

import copy
from collections.abc import Mapping
from typing import Any

import gymnasium as gym

from endless_hero.checks import UserError
from endless_hero.train import plugins
from endless_hero.train.config.parts import cores, curricula, learners

_PARTS: dict[str, Any] = {"algo": learners, "model": cores, "curriculum": curricula, "env": dict}
# What tells a built part from a function that builds one.
_MARKS = {"algo": "update", "model": "initial_state", "curriculum": "propose", "env": "step"}


class Given:
    """Stands where a class would, for an object that is already built."""

    def __init__(self, built: Any, copied: bool) -> None:
        self.built, self._copied = built, copied
        self.__module__ = type(built).__module__
        self.__qualname__ = type(built).__qualname__
        self.before_training = None if copied else plugins.read(built)

    def __call__(self, width: int | None = None, /) -> Any:
        return copy.deepcopy(self.built) if self._copied else self.built


def with_objects_named(settings: Mapping[str, Any]) -> dict[str, Any]:
    named = dict(settings)
    env = named.get("env")
    if isinstance(env, gym.Env) and env.spec and not env.spec.additional_wrappers:
        named |= _as_id(env.spec, settings)
    for part in _PARTS:
        if not isinstance(value := named.get(part), str | None):
            named[part] = _name(part, value)
    arguments = named.get("curriculum_args")
    if isinstance(arguments, Mapping) and callable(metric := arguments.get("metric")):
        named["curriculum_args"] = {**arguments, "metric": plugins.name_of(metric)}
    return named


def name_part(value: Any) -> str:
    """As a run would name it, whichever part it is."""
    return _name(next((part for part in _MARKS if hasattr(value, _MARKS[part])), "env"), value)


def _name(part: str, value: Any) -> str:
    if not isinstance(value, type) and hasattr(value, _MARKS[part]):
        given = (own for own in plugins.REGISTERED.values() if getattr(own, "built", None) is value)
        # A run builds many envs, and a network for each evaluation.
        return plugins.name_of(next(given, None) or Given(value, copied=part in ("env", "model")))
    if not callable(value):
        raise UserError(f"{part} must be a name, a class or an object of one, not {value!r}")
    built_in = (name for name, known in _PARTS[part]().items() if known is value)
    return next(built_in, None) or plugins.name_of(value)


def _as_id(spec: Any, settings: Mapping[str, Any]) -> dict[str, Any]:
    """An env straight from `gym.make` is its id and its arguments, which any process can use."""
    registered = gym.spec(spec.id)
    arguments = {
        name: value
        for name, value in spec.kwargs.items()
        if name != "render_mode" and (name, value) not in registered.kwargs.items()
    }
    if spec.max_episode_steps != registered.max_episode_steps:
        arguments["max_episode_steps"] = spec.max_episode_steps
    return {"env": spec.id, "env_args": {**arguments, **(settings.get("env_args") or {})}}
