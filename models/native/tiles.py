"""Small blocks of a matrix, worked on in vector registers. numba has no words for those."""

from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

FEATURES = binding.get_host_cpu_features()
COLUMNS = 32 if FEATURES.get("avx512f") else 16  # two registers
SQUARE = 8


class _Matrix:
    """Writes the instructions that reach a matrix. An index past its last row gives that row."""

    def __init__(self, context: Any, builder: Any, kind: Any, value: Any) -> None:
        self._context, self._builder, self._kind = context, builder, kind
        self._array = context.make_array(kind)(context, builder, value)
        self.height, self.breadth = cgutils.unpack_tuple(builder, self._array.shape)

    def rows(self, first: Any, count: int) -> list[Any]:
        builder, last = self._builder, self._builder.sub(self.height, first.type(1))
        rows = [builder.add(first, first.type(offset)) for offset in range(count)]
        return [builder.select(builder.icmp_signed("<", row, last), row, last) for row in rows]

    def load(self, row: Any, column: Any, length: int) -> Any:
        return self._builder.load(self._address(row, column, length), align=4)

    def store(self, row: Any, column: Any, vector: Any) -> None:
        self._builder.store(vector, self._address(row, column, vector.type.count), align=4)

    def _address(self, row: Any, column: Any, length: int) -> Any:
        first = cgutils.get_item_pointer(
            self._context, self._builder, self._kind, self._array, (row, column)
        )
        return self._builder.bitcast(first, ir.VectorType(ir.FloatType(), length).as_pointer())


def _shuffle(builder: Any, first: Any, second: Any, places: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(ir.IntType(32), len(places))(places))


def _tile(write: Callable[..., None]) -> Any:
    """Compiled code calls the result with a tuple of matrices, a row and a column."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pairs = zip(signature.args[0], cgutils.unpack_tuple(builder, arguments[0]), strict=True)
        write(builder, *(_Matrix(context, builder, *pair) for pair in pairs), *arguments[1:])

    return intrinsic(
        lambda _, matrices, row, column: (types.void(matrices, types.intp, types.intp), generate)
    )


def product_tile(height: int) -> Any:
    """Sets `height` x COLUMNS of `out` to start + left @ right."""

    def write(builder: Any, out: Any, start: Any, left: Any, right: Any, *corner: Any) -> None:
        top, column = corner
        rows, fused = out.rows(top, height), ["contract"]
        firsts = [start.load(row, column, COLUMNS) for row in start.rows(top, height)]
        sums = [cgutils.alloca_once_value(builder, first) for first in firsts]
        with cgutils.for_range(builder, left.breadth) as loop:
            line = right.load(loop.index, column, COLUMNS)
            for row, total in zip(rows, sums, strict=True):
                factor = left.load(row, loop.index, 1)
                term = builder.fmul(
                    _shuffle(builder, factor, factor, [0] * COLUMNS), line, "", fused
                )
                builder.store(builder.fadd(builder.load(total), term, "", fused), total)
        for row, total in zip(rows, sums, strict=True):
            out.store(row, column, builder.load(total))

    return _tile(write)


@_tile
def transpose_tile(builder: Any, out: Any, matrix: Any, top: Any, column: Any) -> None:
    """Sets a SQUARE of `out` to the transpose of the one with this corner in `matrix`."""
    lines = [matrix.load(row, column, SQUARE) for row in matrix.rows(top, SQUARE)]
    for bit in 1, 2, 4:  # swap this bit of each value's row with that of its column
        low = [place + (SQUARE - bit) * bool(place & bit) for place in range(SQUARE)]
        high = [place + bit for place in low]
        lines = [
            _shuffle(builder, lines[row & ~bit], lines[row | bit], high if row & bit else low)
            for row in range(SQUARE)
        ]
    for row, line in zip(out.rows(column, SQUARE), lines, strict=True):
        out.store(row, top, line)
