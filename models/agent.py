"""An actor-critic around any memory core."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, NamedTuple

import torch
from torch import Tensor, nn

from endless_hero.models.core import Core, State
from endless_hero.models.encoders import Encoder, dense
from endless_hero.models.heads import AmountHead, LaneCritic, PolicyHead


class Inputs(NamedTuple):
    """All time x batch. At an episode's start, the last action and reward are ignored."""

    observations: Tensor
    starts: Tensor
    last_actions: Tensor
    last_rewards: Tensor


class Outputs(NamedTuple):
    choices: Any
    """What can `sample`, and give the `likeliest` action and an action's `log_prob`."""
    values: Tensor
    features: Tensor
    state: State


class Agent(nn.Module):
    """If its actions are `continuous`, each of their entries has a count of 1."""

    optimizer_for: ClassVar = dict.fromkeys(
        ("action_input", "reward_input", "policy", "value", "truth", "decoder", "lane_critic"),
        "adam",
    )
    actor: Callable[[Inputs, State], Outputs] | None = None  # while it is `frozen`

    def __init__(
        self,
        encoder: Encoder,
        core: Core,
        width: int,
        action_counts: Sequence[int],
        *,
        continuous: bool = False,
        action_bias: float = 0.0,
        last_action: bool = False,
        last_reward: bool = False,
        truth_size: int = 0,
        reconstruct: bool = False,
        lane_critic: bool = False,
    ) -> None:
        super().__init__()
        self.encoder, self.core, self.continuous = encoder, core, continuous
        one_hot_size = len(action_counts) * max(action_counts)
        self.action_input = dense(one_hot_size, width, gain=1.0) if last_action else None
        self.reward_input = dense(1, width, gain=1.0) if last_reward else None
        self.norm = nn.LayerNorm(width)
        self.trunk = dense(2 * width, width)
        self.policy = (
            AmountHead(width, len(action_counts))
            if continuous
            else PolicyHead(width, action_counts, action_bias)
        )
        self.value = dense(width, 1, gain=0.1)
        self.truth = dense(width, truth_size, gain=0.1) if truth_size else None
        self.decoder = encoder.make_decoder(width) if reconstruct else None
        self.lane_critic = LaneCritic(width, action_counts) if lane_critic else None

    def __setstate__(self, state: dict[str, Any]) -> None:
        """An opponent in a duel that a release pickled lacks the heads that were added since."""
        super().__setstate__(state)
        self.lane_critic = getattr(self, "lane_critic", None)

    @property
    def device(self) -> torch.device:
        return self.value.weight.device

    def initial_state(self, batch: int) -> State:
        return tuple(part.to(self.device) for part in self.core.initial_state(batch))

    def forward(self, inputs: Inputs, state: State) -> Outputs:
        starts = inputs.starts
        if self.actor and len(starts) == 1 and not torch.is_grad_enabled():
            return self.actor(inputs, state)
        encoded = self.encoder(inputs.observations.flatten(0, 1)).unflatten(0, starts.shape)
        encoded = self.norm(self.with_last_step(encoded, inputs))
        remembered, state = self.core(encoded, state, starts)
        # The path around the core lets an agent learn what needs no memory as fast as an MLP.
        features = self.trunk(torch.cat([encoded, remembered], dim=-1).flatten(0, 1)).relu_()
        features = features.unflatten(0, starts.shape)
        choices, values = self.policy(features), self.value(features)[..., 0]
        if self.lane_critic is not None:
            values = values + self.lane_critic(features, choices)
        return Outputs(choices, values, features, state)

    def with_last_step(self, encoded: Tensor, inputs: Inputs) -> Tensor:
        _, starts, last_actions, last_rewards = inputs
        if self.action_input is not None:
            described = self.policy.describe(last_actions) * ~starts[..., None]
            encoded = encoded + self.action_input(described)
        if self.reward_input is not None:
            encoded = encoded + self.reward_input((last_rewards * ~starts)[..., None])
        return encoded
