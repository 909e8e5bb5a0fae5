"""Muon: momentum, with each matrix's update made nearly orthogonal before it is applied.

Every direction of a matrix then learns at a like pace, the rarely useful ones too. torch's own
version computes in bfloat16, which most CPUs only emulate.
"""

from functools import partial
from typing import Any

import torch
from torch import Tensor

from endless_hero.models.native.compiled import suits_kernels
from endless_hero.models.native.products import product
from endless_hero.train.algorithms.optimizers import Optimizer

MOMENTUM = 0.9
# The published quintic that pushes singular values toward 1 in five Newton-Schulz steps.
_QUINTIC, _STEPS = (3.4445, -4.7750, 2.0315), 5
_WIDE = 8  # columns for each row, past which it pays to iterate on the Gram matrix
_symmetric = partial(product, symmetric=True)  # as a product of polynomials in a Gram matrix is


@torch.no_grad()
def orthogonalise(matrix: Tensor) -> Tensor:
    """Repeats X = (a + b G + c G G) X, where G is the Gram matrix X X^T."""
    if len(matrix) > matrix.shape[1]:
        return orthogonalise(matrix.T).T
    matrix = matrix / (torch.linalg.vector_norm(matrix) + 1e-12)
    # The wider X is, the more it pays to take several steps on G alone. Each enlarges G's rounding
    # errors twelve times, so five need doubles, which other devices lack or are slow at.
    if matrix.shape[1] > _WIDE * len(matrix) and matrix.is_cpu:
        return product(_factor(_symmetric(matrix, matrix.T).double(), _STEPS).to(matrix), matrix)
    own = matrix.numpy() if suits_kernels(matrix) else matrix  # an array's calls cost far less
    for steps in (2, _STEPS - 2) if own.shape[1] > 1.5 * len(own) else [1] * _STEPS:
        own = product(_factor(_symmetric(own, own.T), steps), own)
    return torch.as_tensor(own)


def _factor(gram: Any, steps: int) -> Any:
    """What so many steps multiply X by."""
    a, b, c = _QUINTIC
    factor = _symmetric(gram, gram) * c
    factor += b * gram
    factor.reshape(-1)[:: len(gram) + 1] += a
    if steps == 1:
        return factor
    return _symmetric(_factor(_symmetric(_symmetric(factor, gram), factor), steps - 1), factor)


class Muon(Optimizer):
    def _first_state(self, weight: Tensor) -> dict[str, Tensor]:
        return {"momentum": torch.zeros_like(weight)}

    @torch.no_grad()
    def step(self, learning_rate: float) -> None:
        for weight, gradient, own in self._learning():
            momentum = own["momentum"].lerp_(gradient, 1 - MOMENTUM)
            update = orthogonalise(gradient.lerp(momentum, MOMENTUM).flatten(0, -2))
            # Scaled to the size of a typical Adam step, so that one learning rate serves both.
            size = learning_rate * 0.2 * max(update.shape) ** 0.5
            weight.sub_(update.reshape(weight.shape), alpha=size)
