"""The policy head: one categorical choice for each entry of an action."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from endless_hero.models.encoders import dense

# Finite, so that a choice that does not exist adds 0 to the entropy and not NaN.
_IMPOSSIBLE = -1e9


class Choices:
    """Independent choices, from logits of shape ... x choice x entry.

    Choice comes before entry because a softmax over a last axis of two is slow on CPUs.
    """

    def __init__(self, logits: Tensor) -> None:
        self.log_chances = logits.log_softmax(dim=-2)

    def sample(self) -> Tensor:
        noise = torch.rand_like(self.log_chances).clamp_(min=1e-20).log_().neg_().log_()
        return (self.log_chances - noise).max(dim=-2).indices  # the Gumbel-max trick

    def likeliest(self) -> Tensor:
        return self.log_chances.max(dim=-2).indices

    def log_prob(self, actions: Tensor) -> Tensor:
        return self.log_chances.gather(-2, actions.unsqueeze(-2)).sum(dim=(-2, -1))

    def entropy(self) -> Tensor:
        return -(self.log_chances.exp() * self.log_chances).sum(dim=(-2, -1))

    def barrier(self) -> Tensor:
        """The mean of -log p over all choices. Unlike entropy, it still pulls when p is near 0."""
        possible = self.log_chances > _IMPOSSIBLE / 2
        return -((self.log_chances * possible).sum(dim=-2) / possible.sum(dim=-2)).sum(dim=-1)


class PolicyHead(nn.Module):
    """`counts` gives each entry's number of choices. `bias` is added to all but the first."""

    offsets: Tensor

    def __init__(self, width: int, counts: Sequence[int], bias: float) -> None:
        super().__init__()
        choice = torch.arange(max(counts))[:, None]
        offsets = torch.where(choice < torch.tensor(counts), bias * (choice > 0), _IMPOSSIBLE)
        self.register_buffer("offsets", offsets)
        self.layer = dense(width, offsets.numel(), gain=0.01)

    def forward(self, features: Tensor) -> Choices:
        return Choices(self.layer(features).unflatten(-1, self.offsets.shape) + self.offsets)
