"""The digest of what has no file of its own: a notebook's class, a closure, a built object."""

import dis
import hashlib
import sys
from collections.abc import Mapping
from numbers import Number
from types import FunctionType, ModuleType
from typing import Any

from endless_hero.train.provenance.files import describe_code, is_users, nested_code

# What Python adds to a class, some of it only when the class is first used or pickled.
_BOOKKEEPING = {"__dict__", "__weakref__", "__module__", "__doc__", "__annotations__", "_abc_impl"}
_BOOKKEEPING |= {"__slotnames__", "__firstlineno__", "__dataclass_fields__", "__orig_bases__"}


def read_object(root: Any) -> tuple[str, set[str]]:
    """Its digest, the same in any process, and the user's packages that it leads to.

    A pickle would not do: it holds file names, line numbers and ids that differ from run to run.
    """
    import cloudpickle

    seen: dict[int, tuple[Any, str]] = {}
    modules: set[str] = set()

    def digest(value: Any) -> str:
        if value is None or isinstance(value, str | bytes | Number):
            return repr(value)
        if id(value) not in seen:
            seen[id(value)] = value, "a cycle"
            text = ",".join(map(digest, parts(value)))
            seen[id(value)] = value, hashlib.sha256(text.encode()).hexdigest()[:16]
        return seen[id(value)][1]

    def parts(value: Any) -> list[Any]:
        if isinstance(value, ModuleType):
            modules.add(value.__name__)
            return [value.__name__]
        if isinstance(value, type | FunctionType) and _has_a_file(value):
            modules.add(value.__module__)
            return [value.__module__, value.__qualname__]
        if isinstance(value, type):
            members = {name: own for name, own in vars(value).items() if name not in _BOOKKEEPING}
            return [value.__name__, value.__bases__, members]
        if isinstance(value, FunctionType):
            steps = [s for code in nested_code(value.__code__) for s in dis.get_instructions(code)]
            modules.update(step.argval for step in steps if step.opname == "IMPORT_NAME")
            used = [value.__globals__.get(s.argval) for s in steps if s.opname == "LOAD_GLOBAL"]
            defaults = value.__defaults__, value.__kwdefaults__
            return [describe_code(value.__code__), used, defaults, value.__closure__]
        if isinstance(value, list | tuple | Mapping):
            return list(value.items() if isinstance(value, Mapping) else value)
        if isinstance(value, set | frozenset):
            return sorted(map(digest, value))
        if hasattr(type(value), "requires_grad"):  # a tensor; weights begin anew in each process
            return [value.shape, None if value.requires_grad else value.tolist()]
        try:
            reducer = cloudpickle.Pickler.dispatch_table.get(type(value))
            return [reducer(value) if reducer else value.__reduce_ex__(4)]
        except Exception:  # a handle to something, which may refuse in any way
            return [type(value).__name__]

    own = digest(root)
    return own, set(filter(is_users, {name.partition(".")[0] for name in modules}))


def _has_a_file(value: Any) -> bool:
    """Or else is a library's. What a user's function made may depend on its arguments."""
    module = value.__module__ or "__main__"
    if module in ("__main__", "__mp_main__") or module not in sys.modules:
        return False
    return "<" not in value.__qualname__ or (
        isinstance(value, type) and not is_users(module.partition(".")[0])
    )
