"""Finding a built-in by name, or a user's own class as `module:Class`."""

import importlib
import inspect
from collections.abc import Mapping
from typing import Any

from endless_hero.checks import UserError, suggest


def build(what: str, name: str, built_in: Mapping[str, Any], /, *args: Any, **kwargs: Any) -> Any:
    factory = built_in.get(name.lower()) or _load(what, name, built_in)
    signature = inspect.signature(factory)
    try:
        signature.bind(*args, **kwargs)
    except TypeError as error:
        takes = ", ".join(list(signature.parameters)[len(args) :]) or "no arguments"
        raise UserError(f"cannot build the {what} {name}: {error}; it takes {takes}") from None
    return factory(*args, **kwargs)


def _load(what: str, name: str, built_in: Mapping[str, Any]) -> Any:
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
