"""What compiled code needs and numba lacks, written as LLVM instructions."""

from collections.abc import Callable
from typing import Any, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

CACHE_LINE = 64  # bytes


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


def zeroer(count: int) -> Callable[[Any, int], None]:
    """Zero so many items from a flat offset. One wide store spares the call that memset costs."""

    def zero(_typing: Any, target: Any, _to: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, args: Any) -> None:
            items = ir.VectorType(ir.IntType(target.dtype.bitwidth), count)
            address = builder.bitcast(_address(context, builder, target, *args), items.as_pointer())
            builder.store(items(None), address, align=1)

        return types.void(target, types.intp), generate

    return cast(Callable[[Any, int], None], intrinsic(zero))


def _prefetch_item(_typing: Any, target: Any, to: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> None:
        address = builder.bitcast(_address(context, builder, target, *args), cgutils.voidptr_t)
        flags = [cgutils.int32_t(flag) for flag in (1, 3, 1)]  # to write, keep near, data
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        prefetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        item_bytes = context.get_abi_sizeof(context.get_data_type(target.dtype))
        for offset in range(0, item_bytes, CACHE_LINE):
            builder.call(prefetch, [builder.gep(address, [cgutils.intp_t(offset)]), *flags])

    return types.void(target, types.intp), generate


def _moved(_typing: Any, array_type: Any, _address: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        array = context.make_array(array_type)(context, builder, args[0])
        array.data = builder.inttoptr(args[1], array.data.type)
        return array._getvalue()

    return array_type(array_type, types.intp), generate


def _call_at(_typing: Any, _address: Any, arguments: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        kinds = [types.intp if kind in types.integer_domain else kind for kind in arguments]
        given = zip(cgutils.unpack_tuple(builder, args[1]), arguments, kinds, strict=True)
        values = [context.cast(builder, *own) for own in given]
        pointer = context.call_conv.get_function_type(types.intp, kinds).as_pointer()
        function = builder.inttoptr(args[0], pointer)
        return context.call_conv.call_function(builder, function, types.intp, kinds, values)[1]

    return types.intp(types.intp, arguments), generate


COMPARED_ITEMS = 32


def _unequal_items(_typing: Any, left: Any, right: Any, _start: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        items = ir.VectorType(ir.IntType(left.dtype.bitwidth), COMPARED_ITEMS).as_pointer()
        sides = (
            builder.load(
                builder.bitcast(_address(context, builder, *side, args[2]), items), align=1
            )
            for side in ((left, args[0]), (right, args[1]))
        )
        bits = builder.bitcast(builder.icmp_unsigned("!=", *sides), ir.IntType(COMPARED_ITEMS))
        return builder.zext(bits, cgutils.intp_t)

    return types.intp(left, right, types.intp), generate


def _lowest_bit(_typing: Any, _bits: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.true_bit)

    return types.intp(types.intp), generate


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
# memcpy on contiguous arrays, at flat offsets. Slice assignment goes item by item.
copy_items = cast(Callable[[Any, int, Any, int, int], None], intrinsic(_copy_items))
# Only a hint to the CPU, so an offset past the end is harmless.
prefetch_item = cast(Callable[[Any, int], None], intrinsic(_prefetch_item))
# Calls the compiled function at an address. It takes records and whole numbers and returns one.
call_at = cast(Callable[[int, tuple[Any, ...]], int], intrinsic(_call_at))
# An array of the same type and shape, at another address.
moved = cast(Callable[[Any, int], Any], intrinsic(_moved))
# Compares `COMPARED_ITEMS` items of two arrays from an offset. Sets a bit for each that differs.
unequal_items = cast(Callable[[Any, Any, int], int], intrinsic(_unequal_items))
lowest_bit = cast(Callable[[int], int], intrinsic(_lowest_bit))
