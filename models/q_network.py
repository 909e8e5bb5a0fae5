"""DQN's network, with the parts of Rainbow that are layers: dueling, noisy and distributional."""

import itertools
import math
from collections.abc import Sequence
from typing import ClassVar

import torch
from einops import rearrange
from torch import Tensor, nn
from torch.nn import functional

from endless_hero.models.agent import Inputs, Outputs
from endless_hero.models.core import State
from endless_hero.models.encoders import Encoder


class NoisyLinear(nn.Linear):
    """Weights are mean + spread x noise, where the noise is an outer product drawn for each call.

    In evaluation there is no noise.
    """

    def __init__(self, inputs: int, outputs: int, spread: float = 0.5) -> None:
        super().__init__(inputs, outputs)
        first = spread / math.sqrt(inputs)
        self.weight_spread = nn.Parameter(torch.full((outputs, inputs), first))
        self.bias_spread = nn.Parameter(torch.full((outputs,), first))

    def forward(self, inputs: Tensor) -> Tensor:
        if not self.training:
            return super().forward(inputs)
        noise = torch.randn(self.in_features + self.out_features, device=inputs.device)
        noise = noise.sign() * noise.abs().sqrt()
        into, out_of = noise[: self.in_features], noise[self.in_features :]
        weight = torch.addcmul(self.weight, self.weight_spread, torch.outer(out_of, into))
        return functional.linear(inputs, weight, self.bias + self.bias_spread * out_of)


def combine_streams(value: Tensor, advantages: Tensor) -> Tensor:
    """Dueling, on batch x action x atom: Q = V + A - mean A."""
    return value + advantages - advantages.mean(dim=1, keepdim=True)


class EpsilonGreedy:
    """Choices among all combinations of an action's entries, by their values."""

    def __init__(self, values: Tensor, epsilon: Tensor, combinations: Tensor) -> None:
        self._best, self._epsilon, self._combinations = values.argmax(-1), epsilon, combinations

    def sample(self) -> Tensor:
        explores = torch.rand(self._best.shape, device=self._best.device) < self._epsilon
        anything = torch.randint_like(self._best, len(self._combinations))
        return self._combinations[torch.where(explores, anything, self._best)]

    def likeliest(self) -> Tensor:
        return self._combinations[self._best]

    def log_prob(self, actions: Tensor) -> Tensor:
        is_best = (actions == self.likeliest()).all(dim=-1)
        return (self._epsilon / len(self._combinations) + (1 - self._epsilon) * is_best).log()


class QNetwork(nn.Module):
    """One output for each combination of an action's entries. It acts as an `Agent` does.

    With `atoms`, an output is a distribution over those returns.
    """

    optimizer_for: ClassVar = {"by_action": "adam", "by_state": "adam"}

    def __init__(
        self,
        encoder: Encoder,
        width: int,
        action_counts: Sequence[int],
        *,
        layers: int = 1,
        dueling: bool = False,
        noisy: bool = False,
        atoms: Tensor | None = None,
    ) -> None:
        super().__init__()
        self.encoder, self.atoms = encoder, None if atoms is None else nn.Buffer(atoms)
        entries = itertools.product(*map(range, action_counts))
        self.combinations = nn.Buffer(torch.tensor(list(entries)))
        strides = [math.prod(action_counts[entry + 1 :]) for entry in range(len(action_counts))]
        self._strides = nn.Buffer(torch.tensor(strides), persistent=False)
        self.epsilon = nn.Buffer(torch.ones(()))

        linear = NoisyLinear if noisy else nn.Linear
        self.trunk = nn.Sequential()
        for _ in range(layers):
            self.trunk.extend([nn.LayerNorm(width), linear(width, width), nn.ReLU()])
        size = 1 if atoms is None else len(atoms)
        self.by_action = linear(width, len(self.combinations) * size)
        self.by_state = linear(width, size) if dueling else None
        if not noisy:
            nn.init.xavier_uniform_(self.by_action.weight)

    @property
    def device(self) -> torch.device:
        return self.epsilon.device

    def initial_state(self, batch: int) -> State:
        return ()

    def number(self, actions: Tensor) -> Tensor:
        """Each action's place among the combinations."""
        return (actions * self._strides).sum(dim=-1)

    def outputs(self, observations: Tensor) -> Tensor:
        """Batch x action x atom: the atoms' logits, or with no atoms, the one value."""
        features = self.trunk(self.encoder(observations))
        outputs = rearrange(self.by_action(features), "n (a z) -> n a z", a=len(self.combinations))
        if self.by_state is None:
            return outputs
        return combine_streams(self.by_state(features)[:, None], outputs)

    def values(self, outputs: Tensor) -> Tensor:
        return outputs[..., 0] if self.atoms is None else outputs.softmax(dim=-1) @ self.atoms

    def forward(self, inputs: Inputs, state: State) -> Outputs:
        values = self.values(self.outputs(inputs.observations.flatten(0, 1)))
        values = values.unflatten(0, inputs.starts.shape)
        choices = EpsilonGreedy(values, self.epsilon, self.combinations)
        return Outputs(choices, values.amax(dim=-1), values, state)
