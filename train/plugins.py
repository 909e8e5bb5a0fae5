"""Finding a built-in by name, or a user's own class as `module:Class`."""

import importlib
import inspect
from collections.abc import Mapping
from typing import Any

from endless_hero.checks import UserError, suggest


def build(what: str, name: str, built_in: Mapping[str, Any], /, *args: Any, **kwargs: Any) -> Any:
    factory = _find(what, name, built_in)
    signature = inspect.signature(factory)
    try:
        signature.bind(*args, **kwargs)
    except TypeError as error:
        takes = ", ".join(list(signature.parameters)[len(args) :]) or "no arguments"
        raise UserError(f"cannot build the {what} {name}: {error}; it takes {takes}") from None
    return factory(*args, **kwargs)


def default_arguments(
    what: str, name: str, built_in: Mapping[str, Any], skip: int = 0
) -> dict[str, Any]:
    """Those after the first `skip` that JSON gives back unchanged, so that a run can store them."""
    factory = _find(what, name, built_in)
    named = list(inspect.signature(factory).parameters.values())[skip:]
    return {
        own.name: own.default
        for own in named
        if own.kind is not own.POSITIONAL_ONLY and _is_plain(own.default)
    }


def argument_names(what: str, name: str, built_in: Mapping[str, Any]) -> list[str]:
    return list(inspect.signature(_find(what, name, built_in)).parameters)


def _is_plain(value: Any) -> bool:
    if type(value) is dict:
        return all(type(key) is str and _is_plain(own) for key, own in value.items())
    if type(value) is list:
        return all(map(_is_plain, value))
    return value is None or type(value) in (bool, int, float, str)


def _find(what: str, name: str, built_in: Mapping[str, Any]) -> Any:
    if name.lower() in built_in:
        return built_in[name.lower()]
    module, _, attribute = name.partition(":")
    if not attribute or not all(map(str.isidentifier, module.split("."))):
        raise UserError(
            f"unknown {what} {name!r}{suggest(name, built_in)}; "
            f"choose from {', '.join(built_in)}, or give module:Class"
        )
    try:
        factory = getattr(importlib.import_module(module), attribute, None)
    except ImportError as error:
        raise UserError(f"cannot load the {what} {name}: {error}") from None
    if not callable(factory):
        raise UserError(f"cannot load the {what} {name}: {module} has no class {attribute}")
    return factory
