"""Muon: momentum, with each matrix's update made nearly orthogonal before it is applied.

Every direction of a matrix then learns at a like pace, the rarely useful ones too. torch's own
version computes in bfloat16, which most CPUs only emulate.
"""

import torch
from torch import Tensor

from endless_hero.models.native.products import product
from endless_hero.train.algorithms.optimizers import Optimizer

MOMENTUM = 0.9
# The published quintic that pushes singular values toward 1 in five Newton-Schulz steps.
_QUINTIC, _STEPS = (3.4445, -4.7750, 2.0315), 5
_WIDE = 8  # columns for each row, past which it pays to iterate on the Gram matrix


def orthogonalise(matrix: Tensor) -> Tensor:
    """Repeats X = (a + b G + c G G) X, where G is the Gram matrix X X^T."""
    if len(matrix) > matrix.shape[1]:
        return orthogonalise(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-12)
    # The wider X is, the more it pays to take several steps on G alone. Each enlarges G's rounding
    # errors twelve times, so five need doubles, which other devices lack or are slow at.
    if matrix.shape[1] > _WIDE * len(matrix) and matrix.is_cpu:
        return product(_factor(product(matrix, matrix.T).double(), _STEPS).to(matrix), matrix)
    for steps in (2, _STEPS - 2) if matrix.shape[1] > 1.5 * len(matrix) else [1] * _STEPS:
        matrix = product(_factor(product(matrix, matrix.T), steps), matrix)
    return matrix


def _factor(gram: Tensor, steps: int) -> Tensor:
    """What so many steps multiply X by."""
    a, b, c = _QUINTIC
    factor = product(gram, gram).mul_(c).add_(gram, alpha=b)
    factor.diagonal().add_(a)
    if steps == 1:
        return factor
    return product(_factor(product(product(factor, gram), factor), steps - 1), factor)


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
