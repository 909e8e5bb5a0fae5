"""PPO and A2C, with credit for the whole action or for each lane."""

from collections.abc import Iterator
from typing import ClassVar

import torch
from torch import Tensor
from torch.nn import functional

from endless_hero.train.algorithms.learner import Metrics
from endless_hero.train.algorithms.recurrent import RecurrentLearner
from endless_hero.train.algorithms.rollout import Batch, Rollout
from endless_hero.train.settings import TrainConfig


class Ppo(RecurrentLearner):
    """Recurrent PPO. A subclass may override `loss`, and read `agent` and `config` there."""

    @torch.no_grad()
    def make_batch(self, rollout: Rollout) -> Batch:
        batch = super().make_batch(rollout)
        if self.agent.lane_critic is not None:
            choices = self.agent.policy(rollout.features)
            credits = self.agent.lane_critic.credits(rollout.features, choices, rollout.actions)
            # The lanes share one reward, so to each lane the others' part in it is only noise.
            unexplained = batch.advantages - credits.sum(dim=-1)
            batch.lane_advantages = credits + unexplained[..., None]
            batch.lane_log_probs = choices.lane_log_probs(rollout.actions)
        return batch

    def loss(self, batch: Batch) -> tuple[Tensor, Metrics]:
        """What to minimise on this batch, and numbers to log as `learner/NAME`."""
        config, agent = self.config, self.agent
        choices, values, features, _ = outputs = agent(batch.inputs, batch.first_state)
        if agent.lane_critic is None or batch.lane_advantages is None:
            log_ratio = (choices.log_prob(batch.actions) - batch.log_probs)[..., None]
            spread, mean = torch.std_mean(batch.advantages, correction=0)
            advantages = (batch.advantages - mean)[..., None]
        else:
            log_ratio = choices.lane_log_probs(batch.actions) - batch.lane_log_probs
            advantages, spread = batch.lane_advantages, batch.lane_advantages.std(correction=0)
            values = values + agent.lane_critic.credits(features, choices, batch.actions).sum(-1)
        advantages = advantages / spread.clamp(min=max(config.advantage_floor, 1e-8))
        metrics = {
            "policy_loss": -self._surrogate(log_ratio, advantages).sum(dim=-1).mean(),
            "value_loss": functional.mse_loss(values, batch.returns),
            "entropy": choices.entropy().mean(),
        }
        loss = metrics["policy_loss"] + config.value_weight * metrics["value_loss"]
        if config.entropy_weight:
            loss = loss - self.schedule * config.entropy_weight * metrics["entropy"]
        if config.barrier_weight:
            loss = loss + self.schedule * config.barrier_weight * choices.barrier().mean()
        with torch.no_grad():
            ratio = log_ratio.exp()
            metrics["kl"] = (ratio - 1 - log_ratio).sum(dim=-1).mean()
            metrics["clipped_share"] = ((ratio - 1).abs() > config.clip).float().mean()
        return self.with_auxiliary_losses(loss, metrics, batch, outputs)

    def _surrogate(self, log_ratio: Tensor, advantages: Tensor) -> Tensor:
        ratio, clip = log_ratio.exp(), self.config.clip
        # L = min(ratio A, clip(ratio) A)
        return torch.min(ratio * advantages, ratio.clamp(1 - clip, 1 + clip) * advantages)


class A2c(Ppo):
    """One optimiser step on each whole rollout, along log p x advantage."""

    defaults: ClassVar = {"rollout_steps": 8}
    unused: ClassVar = ("epochs", "minibatches", "clip")
    constant_metrics: ClassVar = ("kl", "clipped_share")  # taken before its one step

    def batch_shape(self, config: TrainConfig) -> tuple[int, int]:
        return config.rollout_steps, config.num_envs

    def minibatches(self, batch: Batch) -> Iterator[Batch]:
        yield batch

    def _surrogate(self, log_ratio: Tensor, advantages: Tensor) -> Tensor:
        return log_ratio * advantages
