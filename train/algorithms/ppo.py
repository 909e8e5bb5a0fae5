"""PPO and A2C over whole segments, so that any core learns through time."""

import math
from collections.abc import Iterator
from typing import ClassVar

import torch
from torch import Tensor
from torch.nn import functional

from endless_hero.checks import UserError
from endless_hero.models import CORES
from endless_hero.models.agent import Agent
from endless_hero.train import plugins
from endless_hero.train.algorithms.augmentation import augment
from endless_hero.train.algorithms.learner import Learner
from endless_hero.train.algorithms.networks import is_picture, make_encoder, truth_size
from endless_hero.train.algorithms.rollout import Rollout
from endless_hero.train.algorithms.spaces import ActionCoder
from endless_hero.train.games import Games
from endless_hero.train.hardware.ranks import Ranks
from endless_hero.train.settings import TrainConfig


class Ppo(Learner):
    @staticmethod
    def make_network(config: TrainConfig, games: Games) -> Agent:
        core = plugins.build("model", config.model, CORES, config.width, **config.model_args)
        if not isinstance(core, torch.nn.Module) or not hasattr(core, "initial_state"):
            raise UserError(
                f"the model {config.model} must be a torch.nn.Module with initial_state(batch)"
            )
        if config.augmentation_weight and not is_picture(games.envs.single_observation_space):
            raise UserError("augmentation_weight needs observations that are one picture")
        actions = ActionCoder(games.envs.single_action_space)
        return Agent(
            make_encoder(games.envs.single_observation_space, config.width, config.encoder),
            core,  # type: ignore[arg-type]
            config.width,
            actions.counts,
            continuous=actions.continuous,
            action_bias=config.action_bias,
            last_action=config.last_action,
            last_reward=config.last_reward,
            truth_size=truth_size(config, games),
            reconstruct=config.reconstruction_weight > 0,
        )

    @staticmethod
    def batch_shape(config: TrainConfig) -> tuple[int, int]:
        return config.rollout_steps, math.ceil(config.num_envs / config.minibatches)

    def __init__(self, config: TrainConfig, agent: Agent, games: Games, ranks: Ranks) -> None:
        super().__init__(config, agent, games, ranks)
        self._agent, truth_space = agent, games.ground_truth_space
        is_chance = (
            truth_space is not None and truth_space.low.min() >= 0 and truth_space.high.max() <= 1
        )
        self._truth_loss = (
            functional.binary_cross_entropy_with_logits if is_chance else functional.mse_loss
        )

    def update(self, rollout: Rollout, share_done: float) -> dict[str, float]:
        learning_rate, history = self._set_pace(share_done), []
        for batch in self._batches(rollout):
            loss, figures = self.loss(batch)
            history.append(figures | {"gradient_norm": self._descend(loss)})
        means = self._means(history) | {"learning_rate": learning_rate}
        # A return less its predicted value is its advantage.
        errors, returns = (own.var(correction=0) for own in (rollout.advantages, rollout.returns))
        return means | ({"explained_variance": float(1 - errors / returns)} if returns else {})

    def _batches(self, rollout: Rollout) -> Iterator[Rollout]:
        config = self._config
        for _ in range(config.epochs):
            order = torch.randperm(config.num_envs).to(self._agent.device)
            for games in order.tensor_split(min(config.minibatches, config.num_envs)):
                yield rollout.of_games(games)

    def loss(self, batch: Rollout) -> tuple[Tensor, dict[str, Tensor]]:
        config, agent = self._config, self._agent
        choices, values, features, _ = agent(batch.inputs, batch.first_state)
        log_ratio = choices.log_prob(batch.actions) - batch.log_probs
        spread, mean = torch.std_mean(batch.advantages, correction=0)
        advantages = (batch.advantages - mean) / spread.clamp(min=max(config.advantage_floor, 1e-8))
        figures = {
            "policy_loss": -self._surrogate(log_ratio, advantages).mean(),
            "value_loss": functional.mse_loss(values, batch.returns),
            "entropy": choices.entropy().mean(),
        }
        loss = figures["policy_loss"] + config.value_weight * figures["value_loss"]
        if config.entropy_weight:
            loss = loss - self._decay * config.entropy_weight * figures["entropy"]
        if config.barrier_weight:
            loss = loss + self._decay * config.barrier_weight * choices.barrier().mean()
        if agent.truth is not None:
            errors = self._truth_loss(agent.truth(features), batch.truths, reduction="none").mean(
                dim=-1
            )
            figures["ground_truth_loss"] = (
                errors * batch.truths_known
            ).sum() / batch.truths_known.sum().clamp(min=1)
            loss = loss + config.ground_truth_weight * figures["ground_truth_loss"]
        if agent.decoder is not None:
            figures["reconstruction_loss"] = agent.encoder.reconstruction_error(
                agent.decoder(features.flatten(0, 1)), batch.inputs.observations.flatten(0, 1)
            )
            loss = loss + config.reconstruction_weight * figures["reconstruction_loss"]
        if config.augmentation_weight:
            changed = batch.inputs._replace(observations=augment(batch.inputs.observations))
            divergences = agent(changed, batch.first_state).choices.divergence_from(choices)
            figures["augmentation_loss"] = divergences.mean()
            loss = loss + config.augmentation_weight * figures["augmentation_loss"]
        with torch.no_grad():
            ratio = log_ratio.exp()
            figures["kl"] = (ratio - 1 - log_ratio).mean()
            figures["clipped_share"] = ((ratio - 1).abs() > config.clip).float().mean()
        return loss, figures

    def _surrogate(self, log_ratio: Tensor, advantages: Tensor) -> Tensor:
        ratio, clip = log_ratio.exp(), self._config.clip
        # L = min(ratio A, clip(ratio) A)
        return torch.min(ratio * advantages, ratio.clamp(1 - clip, 1 + clip) * advantages)


class A2c(Ppo):
    """One gradient step on each whole rollout, along log p x advantage."""

    defaults: ClassVar = {"rollout_steps": 8}
    meaningless_figures: ClassVar = ("kl", "clipped_share")  # taken before its one step
    batch_shape = staticmethod(Learner.batch_shape)

    def _batches(self, rollout: Rollout) -> Iterator[Rollout]:
        yield rollout

    def _surrogate(self, log_ratio: Tensor, advantages: Tensor) -> Tensor:
        return log_ratio * advantages
