"""Matrix products of a small network's sizes, on one thread.

A BLAS first repacks its matrices, which small ones never repay. torch's also runs at half speed on
AMD's processors with AVX-512.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from endless_hero.models.native.compiled import array, empty, kernel, suits_kernels
from endless_hero.models.native.tiles import COLUMNS, FEATURES, SQUARE, product_tile, transpose_tile

_MOST_COLUMNS, _MOST_WEIGHTS = 512, 2**17  # what stays in a core's own cache
_BREADTHS = range(COLUMNS, _MOST_COLUMNS + 1, COLUMNS) if FEATURES.get("avx2") else ()
_ZEROS = np.zeros((1, _MOST_COLUMNS), np.float32)
_six_rows, _four_rows = product_tile(6), product_tile(4)


@kernel
def _transpose(out: Any, matrix: Any, upper: bool) -> None:
    height, breadth = matrix.shape
    for column in range(0, breadth, SQUARE):
        for row in range(0, column if upper else height, SQUARE):
            transpose_tile((out, matrix), min(row, height - SQUARE), min(column, breadth - SQUARE))


@kernel
def _multiply(out: Any, start: Any, left: Any, right: Any, symmetric: bool) -> None:
    depth = 512 if left.strides[1] == 4 else 32  # a transpose's rows crowd the cache
    for first in range(0, len(right), depth):
        part = slice(first, first + depth)
        matrices, row = (out, out if first else start, left[:, part], right[part]), 0
        while row < len(out):
            tall = len(out) - row > 8 or len(out) - row in (5, 6)
            for column in range(symmetric * (row - row % COLUMNS), out.shape[1], COLUMNS):
                if tall:
                    _six_rows(matrices, row, column)
                else:
                    _four_rows(matrices, row, column)
            row += 6 if tall else 4
    if symmetric:
        _transpose(out, out, True)


def multiplier(right: np.ndarray, start: Any = None) -> Callable[..., np.ndarray]:
    """What gives start + left @ right for any `left`. `start` is one row."""
    depth, columns = right.shape
    small = depth >= SQUARE and columns in _BREADTHS and torch.get_num_threads() == 1
    start = _ZEROS[:, : columns if small else 1] if start is None else start
    if small and not right.flags.c_contiguous:
        _transpose(by_rows := empty(depth, columns), np.ascontiguousarray(right.T), False)
        right = by_rows

    def times(left: np.ndarray, out: Any = None, symmetric: bool = False) -> np.ndarray:
        if left.shape[1] != depth:
            raise ValueError(f"matrices of {left.shape} and {right.shape} cannot be multiplied")
        if out is None:  # a result that torch will multiply needs an `out` from `empty`
            out = np.empty((len(left), columns), np.float32) if small else empty(len(left), columns)
        if small:
            _multiply(out, start, left, right, symmetric)
        else:
            matrices = map(torch.from_numpy, (start, left, right))
            # MKL's rounding may depend on where a matrix begins, and numpy leaves that to chance.
            aligned = (own.clone() if own.data_ptr() % 64 else own for own in matrices)
            torch.addmm(*aligned, out=torch.from_numpy(out))
        return out

    return times


def fixed_linear(weight: Tensor, bias: Tensor | None) -> Callable[..., np.ndarray]:
    """A layer for the rows of an array, for as long as its weights do not change."""
    return multiplier(
        array(weight).T, None if bias is None else array(bias).reshape(1, len(weight))
    )


def fixed_norm(norm: Any) -> Callable[[np.ndarray], np.ndarray]:
    given = norm.normalized_shape, norm.weight, norm.bias, norm.eps
    return lambda rows: torch.layer_norm(torch.from_numpy(rows), *given).numpy()


def linear(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """torch's function of this name."""
    small = len(weight) % COLUMNS == 0 and weight.numel() <= _MOST_WEIGHTS
    if not (small and suits_kernels(inputs, weight)):
        return functional.linear(inputs, weight, bias)
    return (_Linear.apply if torch.is_grad_enabled() else _linear)(inputs, weight, bias)


def _linear(inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    rows = array(inputs).reshape(-1, inputs.shape[-1])
    out = fixed_linear(weight, bias)(rows, empty(len(rows), len(weight)))
    return torch.from_numpy(out.reshape(*inputs.shape[:-1], len(weight)))


def product(left: Any, right: Any, symmetric: bool = False) -> Any:
    """left @ right, of arrays or tensors. If it is known to be `symmetric`, half is mirrored."""
    if isinstance(left, np.ndarray):
        return multiplier(right)(left, None, symmetric)
    if torch.is_grad_enabled() or not suits_kernels(left, right):
        return left @ right
    out = empty(len(left), right.shape[1])
    return torch.from_numpy(multiplier(right.numpy())(left.numpy(), out, symmetric))


class _Linear(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        ctx.save_for_backward(inputs, weight)
        return _linear(inputs, weight, bias)

    @staticmethod
    def backward(ctx: Any, *output_grads: Tensor) -> tuple[Tensor | None, ...]:
        (inputs, weight), wanted = ctx.saved_tensors, ctx.needs_input_grad
        grads = output_grads[0].reshape(-1, len(weight))
        return (
            product(grads, weight).view(inputs.shape) if wanted[0] else None,
            product(grads.T, inputs.reshape(-1, weight.shape[1])) if wanted[1] else None,
            grads.sum(dim=0) if wanted[2] else None,
        )


class Linear(nn.Linear):
    def forward(self, input: Tensor) -> Tensor:
        return linear(input, self.weight, self.bias)
