"""How the engine is compiled. Nothing compiled checks bounds: callers check first."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba.core import cgutils, types
from numba.extending import intrinsic

from endless_hero.options import LANES, MAX_HIGHWAY_STEPS, MODES

Function = TypeVar("Function", bound=Callable[..., Any])

# Nothing here allocates, so reference counting (_nrt) would be pure cost.
_FLAGS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "_nrt": False,
    "no_cfunc_wrapper": True,
}
_RULE_FLAGS: dict[str, Any] = _FLAGS | {"forceinline": True, "no_cpython_wrapper": True}


def _digest_sources() -> str:
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    constants = repr((LANES, MAX_HIGHWAY_STEPS, MODES)).encode()  # all that it uses from outside
    return hashlib.sha256(sources + constants).hexdigest()[:12]


_SOURCE_DIGEST = _digest_sources()


def rule(function: Function) -> Function:
    """Compile a function that only other compiled code calls."""
    return cast(Function, numba.njit(function, **_RULE_FLAGS))


@rule
def at(index: int) -> Any:
    """An index that is never negative, which spares numba counting from the end."""
    return np.uintp(index)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, and cache it on disk."""
    # numba names cache files after the function and watches only that function's own file.
    # With the digest in the name, an edit anywhere in the engine makes a fresh cache.
    function.__qualname__ += f"_{_SOURCE_DIGEST}"
    return cast(Function, numba.njit(function, cache=True, **_FLAGS))


def field_or_zero(name: str) -> Callable[[Any], Any]:
    """Read a field of a record. If its type has none, what depends on it is compiled away."""

    def read(_typing: Any, record: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
            if name not in record.fields:
                return context.get_constant(types.intp, 0)
            value = context.get_getattr(record, name)(context, builder, record, args[0], name)
            return context.cast(builder, value, record.typeof(name), types.intp)

        return types.intp(record), generate

    return cast(Callable[[Any], Any], intrinsic(read))


def array_reader(dtype: Any) -> Callable[[int], Any]:
    """Read the array at an address. It has no length, and Python must keep its memory alive."""
    array_type = types.Array(numba.from_dtype(np.dtype(dtype)), 1, "C")

    def read(_typing: Any, _address: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
            array = context.make_array(array_type)(context, builder)
            data = builder.inttoptr(args[0], array.data.type)
            size = context.get_constant(types.intp, np.dtype(dtype).itemsize)
            context.populate_array(
                array, data=data, shape=[size.type(0)], strides=[size], itemsize=size, meminfo=None
            )
            return array._getvalue()

        return array_type(types.intp), generate

    return cast(Callable[[int], Any], intrinsic(read))


def _address(context: Any, builder: Any, array_type: Any, array: Any, offset: Any) -> Any:
    return builder.gep(context.make_array(array_type)(context, builder, array).data, [offset])


def _copy_items(_typing: Any, target: Any, to: Any, source: Any, start: Any, count: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> None:
        into = _address(context, builder, target, args[0], args[1])
        out_of = _address(context, builder, source, args[2], args[3])
        cgutils.raw_memcpy(builder, into, out_of, args[4], target.dtype.bitwidth // 8)

    return types.void(target, types.intp, source, types.intp, types.intp), generate


def _zero_items(_typing: Any, target: Any, to: Any, count: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> None:
        size = builder.mul(args[2], args[2].type(target.dtype.bitwidth // 8))
        cgutils.memset(builder, _address(context, builder, target, args[0], args[1]), size, 0)

    return types.void(target, types.intp, types.intp), generate


def _prefetch_item(_typing: Any, target: Any, to: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> None:
        address = builder.bitcast(_address(context, builder, target, *args), cgutils.voidptr_t)
        flags = [cgutils.int32_t(flag) for flag in (1, 3, 1)]  # to write, keep near, data
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        builder.call(
            cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"),
            [address, *flags],
        )

    return types.void(target, types.intp), generate


BLEND_BYTES = 16


def _blend_bytes(_typing: Any, target: Any, to: Any, source: Any, start: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> None:
        narrow, wide = (ir.VectorType(ir.IntType(bits), BLEND_BYTES) for bits in (8, 16))
        into = builder.bitcast(_address(context, builder, target, *args[:2]), narrow.as_pointer())
        ink = builder.bitcast(_address(context, builder, source, *args[2:]), narrow.as_pointer())
        keep = builder.gep(ink, [cgutils.int32_t(1)])
        below, share = (builder.zext(builder.load(part, align=1), wide) for part in (into, keep))
        kept = builder.add(builder.mul(below, share), below)
        kept = builder.trunc(builder.lshr(kept, wide([8] * BLEND_BYTES)), narrow)
        builder.store(builder.add(kept, builder.load(ink, align=1)), into, align=1)

    return types.void(target, types.intp, source, types.intp), generate


# The source holds 16 bytes of ink, then 16 of keep: target = ink + target * (keep + 1) // 256.
blend_bytes = cast(Callable[[Any, int, Any, int], None], intrinsic(_blend_bytes))
# memcpy and memset on contiguous arrays, at flat offsets. Slice assignment goes item by item.
copy_items = cast(Callable[[Any, int, Any, int, int], None], intrinsic(_copy_items))
zero_items = cast(Callable[[Any, int, int], None], intrinsic(_zero_items))
# Only a hint to the CPU, so an offset past the end is harmless.
prefetch_item = cast(Callable[[Any, int], None], intrinsic(_prefetch_item))
