"""What all learners share: their optimisers, the learning-rate schedule, and an optimiser step."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor

from endless_hero.train.algorithms.advantages import estimate_advantages
from endless_hero.train.algorithms.muon import Muon
from endless_hero.train.algorithms.networks import AnyAgent
from endless_hero.train.algorithms.optimizers import Adam, declared_for_muon
from endless_hero.train.algorithms.rollout import Rollout
from endless_hero.train.errors import TrainingFailed
from endless_hero.train.games import Games
from endless_hero.train.hardware.ranks import Ranks
from endless_hero.train.settings import TrainConfig

Metrics = dict[str, Tensor]


class Learner:
    """Built as `Class(**algo_args)`, and then given its run by `attach`."""

    network: ClassVar[type]
    """The class of its agent."""
    defaults: ClassVar[Mapping[str, Any]] = {}
    """Settings that suit it better than the recipe's others."""
    unused: ClassVar[Sequence[str]] = ()
    """The settings that it does not read. To name one is an error."""
    constant_metrics: ClassVar[Sequence[str]] = ()
    """Those of its metrics that never change, and so get no chart."""

    def make_network(self, config: TrainConfig, games: Games) -> AnyAgent:
        raise NotImplementedError

    def batch_shape(self, config: TrainConfig) -> tuple[int, int]:
        """The steps and the games that one optimiser step learns from."""
        return config.rollout_steps, config.num_envs

    def attach(self, config: TrainConfig, agent: Any, games: Games, ranks: Ranks) -> None:
        self.config, self.agent, self._ranks = config, agent, ranks
        self.share_done = 0.0
        self._weights = dict(agent.named_parameters())
        self._hidden_matrices = declared_for_muon(agent)
        self._build_optimizers(self._hidden_matrices if config.optimizer == "muon" else [])

    def _build_optimizers(self, muon_weights: Sequence[str]) -> None:
        weights = self._weights
        self.muon_weights = [name for name in weights if name in muon_weights]
        self.optimizers = (
            Adam([weights[name] for name in weights if name not in muon_weights]),
            Muon([weights[name] for name in self.muon_weights]),
        )

    def advantages(self, rollout: Rollout) -> np.ndarray:
        """How much better each step turned out than the agent expected, as time x games."""
        return estimate_advantages(rollout.outcomes, self.config.gamma, gae_lambda=0)

    def update(self, rollout: Rollout, share_done: float) -> dict[str, float]:
        """Learn from a rollout. Returns the mean of each metric over the optimiser steps."""
        self.share_done = share_done
        return self.learn(rollout) | {"learning_rate": self.learning_rate}

    def learn(self, rollout: Rollout) -> dict[str, float]:
        raise NotImplementedError

    @property
    def schedule(self) -> float:
        """1 for most of the run, and then falling to 0 over its last `decay_share`."""
        return min(1.0, (1 - self.share_done) / max(self.config.decay_share, 1e-12))

    @property
    def learning_rate(self) -> float:
        return self.config.learning_rate * self.schedule

    def optimizer_step(self, loss: Tensor) -> Tensor:
        """Returns the gradient's norm before clipping."""
        for weight in self._weights.values():
            weight.grad = None
        loss.backward()
        gradients = [weight.grad for weight in self._weights.values() if weight.grad is not None]
        self._ranks.average(gradients)
        norm = torch.nn.utils.get_total_norm(gradients)
        scale = (self.config.max_grad_norm / (norm + 1e-6)).clamp(max=1.0)
        for gradient in gradients:
            gradient.mul_(scale).nan_to_num_(0.0)  # the weights stay whole until the run stops
        for optimizer in self.optimizers:
            optimizer.step(self.learning_rate)
        if shrink := self.config.weight_decay * self.learning_rate:
            for name in self._hidden_matrices:
                self._weights[name].detach().mul_(1 - shrink)
        return norm

    def optimizer_state(self) -> dict[str, Any]:
        """The same on every rank."""
        states = [optimizer.state_dict() for optimizer in self.optimizers]
        return {"optimizers": states, "muon_weights": self.muon_weights}

    def load_optimizer_state(self, state: Mapping[str, Any]) -> None:
        self._build_optimizers(state["muon_weights"])  # a run keeps the split that it began with
        for optimizer, saved in zip(self.optimizers, state["optimizers"], strict=True):
            optimizer.load_state_dict(saved)

    def state_dict(self) -> dict[str, Any]:
        """What this rank's learner holds besides the weights and the optimisers, on the CPU."""
        return {}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Restore that."""


@torch.no_grad()
def mean_metrics(history: Sequence[Mapping[str, Any]]) -> dict[str, float]:
    """Called once an update, since it waits for the device. So it also finds what has failed."""
    columns: dict[str, list[Tensor]] = {}
    for metrics in history:
        for name, value in metrics.items():
            columns.setdefault(name, []).append(torch.as_tensor(value, dtype=torch.float32).mean())
    means = {name: torch.stack(column).mean().item() for name, column in columns.items()}
    if broken := [name for name, mean in means.items() if not np.isfinite(mean)]:
        raise TrainingFailed(
            f"NaN or infinity in {', '.join(broken)}: "
            "check the env's observations and rewards, or lower learning_rate"
        )
    return means
