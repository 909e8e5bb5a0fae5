"""The policy heads: a choice, or a number, for each entry of an action."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from endless_hero.models.encoders import dense

# Finite, so that a choice that does not exist adds 0 to the entropy and not NaN.
IMPOSSIBLE = -1e9


class Choices:
    """Independent choices, from logits of shape choice x entry x sample.

    Samples come last, as a CPU is slow along a last axis of two or five. Actions and figures have
    the samples first, in the given `shape`.
    """

    def __init__(self, logits: Tensor, shape: torch.Size) -> None:
        self.log_chances, self._shape = logits.log_softmax(dim=0), shape

    def sample(self) -> Tensor:
        choices, entries, samples = self.log_chances.shape
        even = torch.rand(samples, choices, entries, device=self.log_chances.device)
        noise = even.clamp_(min=1e-20).log_().neg_().log_().permute(1, 2, 0)
        return self.best(self.log_chances - noise)  # the Gumbel-max trick

    def likeliest(self) -> Tensor:
        return self.best(self.log_chances)

    def best(self, scores: Tensor) -> Tensor:
        best = (scores[1] > scores[0]).long() if len(scores) == 2 else scores.max(dim=0).indices
        return best.T.contiguous().view(*self._shape, -1)

    def log_prob(self, actions: Tensor) -> Tensor:
        chosen = self.log_chances.gather(0, actions.flatten(0, -2).T[None])
        return chosen.sum(dim=(0, 1)).view(self._shape)

    def lane_log_probs(self, actions: Tensor) -> Tensor:
        return self.chosen(self.log_chances, actions)

    def chosen(self, table: Tensor, actions: Tensor) -> Tensor:
        """From a table in the logits' shape, the number for each entry of each action."""
        return table.gather(0, actions.flatten(0, -2).T[None])[0].T.view(actions.shape)

    def entropy(self) -> Tensor:
        return -(self.log_chances.exp() * self.log_chances).sum(dim=(0, 1)).view(self._shape)

    def divergence_from(self, teacher: "Choices") -> Tensor:
        """KL(teacher, self). No gradient reaches the teacher."""
        taught = teacher.log_chances.detach()
        return (taught.exp() * (taught - self.log_chances)).sum(dim=(0, 1)).view(self._shape)

    def barrier(self) -> Tensor:
        """The mean of -log p over all choices. Unlike entropy, it still pulls when p is near 0."""
        possible = self.log_chances[..., :1] > IMPOSSIBLE / 2
        shares = possible / possible.sum(dim=0)
        return -(self.log_chances * shares).sum(dim=(0, 1)).view(self._shape)


class PolicyHead(nn.Module):
    """`counts` gives each entry's number of choices. `bias` is added to all but the first."""

    offsets: Tensor

    def __init__(self, width: int, counts: Sequence[int], bias: float) -> None:
        super().__init__()
        choice = torch.arange(max(counts))[:, None]
        offsets = torch.where(choice < torch.tensor(counts), bias * (choice > 0), IMPOSSIBLE)
        self.register_buffer("offsets", offsets)
        self.layer = dense(width, offsets.numel(), gain=0.01)

    def forward(self, features: Tensor) -> Choices:
        offsets, samples = self.offsets, features.flatten(0, -2).T
        logits = torch.addmm(
            self.layer.bias[:, None] + offsets.view(-1, 1), self.layer.weight, samples
        )
        return Choices(logits.view(*offsets.shape, -1), features.shape[:-1])

    def describe(self, actions: Tensor) -> Tensor:
        """Actions as a network's inputs."""
        return functional.one_hot(actions, len(self.offsets)).flatten(-2).float()


class LaneCritic(nn.Module):
    """What each entry's choice adds to the return, beside the entry's first choice.

    The value of an action is the critic's other output plus the sum of these over its entries.
    """

    def __init__(self, width: int, counts: Sequence[int]) -> None:
        super().__init__()
        self._entries = len(counts)
        self.layer = dense(width, (max(counts) - 1) * len(counts), gain=0.1)

    def _gains(self, features: Tensor) -> Tensor:
        gains = torch.addmm(self.layer.bias[:, None], self.layer.weight, features.flatten(0, -2).T)
        return gains.unflatten(0, (-1, self._entries))

    def forward(self, features: Tensor, choices: Choices) -> Tensor:
        """The gain that the policy expects, over all entries."""
        chances = choices.log_chances[1:].detach().exp()
        return (chances * self._gains(features)).sum(dim=(0, 1)).view(features.shape[:-1])

    def credits(self, features: Tensor, choices: Choices, actions: Tensor) -> Tensor:
        """For each entry, what the chosen action gained over what the policy expected."""
        gains = functional.pad(self._gains(features), (0, 0, 0, 0, 1, 0))
        expected = (choices.log_chances.detach().exp() * gains).sum(dim=0)
        return choices.chosen(gains - expected, actions)


class Amounts:
    """Independent normal numbers, with the methods of `Choices`."""

    def __init__(self, means: Tensor, log_spreads: Tensor) -> None:
        self.means, self.log_spreads = means, log_spreads.expand_as(means)

    def sample(self) -> Tensor:
        return self.means + self.log_spreads.exp() * torch.randn_like(self.means)

    def likeliest(self) -> Tensor:
        return self.means

    def log_prob(self, actions: Tensor) -> Tensor:
        distances = (actions - self.means) / self.log_spreads.exp()
        return -(distances.square() / 2 + self.log_spreads + math.log(math.tau) / 2).sum(dim=-1)

    def entropy(self) -> Tensor:
        return (self.log_spreads + math.log(math.tau * math.e) / 2).sum(dim=-1)

    def divergence_from(self, teacher: "Amounts") -> Tensor:
        """The two share their spreads."""
        distances = (teacher.means.detach() - self.means) / self.log_spreads.detach().exp()
        return distances.square().sum(dim=-1) / 2

    def barrier(self) -> Tensor:
        return -self.log_spreads.sum(dim=-1)


class AmountHead(nn.Module):
    """The means follow the features. The spreads are learned, but the same on every step."""

    def __init__(self, width: int, entries: int) -> None:
        super().__init__()
        self.layer = dense(width, entries, gain=0.01)
        self.log_spreads = nn.Parameter(torch.full((entries,), math.log(0.5)))

    def forward(self, features: Tensor) -> Amounts:
        return Amounts(self.layer(features), self.log_spreads)

    def describe(self, actions: Tensor) -> Tensor:
        return actions
