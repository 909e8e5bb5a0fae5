"""Learning from each rollout once, in whole segments, so that any core learns through time."""

import math
from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from endless_hero.checks import UserError
from endless_hero.models import CORES
from endless_hero.models.agent import Agent, Outputs
from endless_hero.train import plugins
from endless_hero.train.algorithms.advantages import estimate_advantages
from endless_hero.train.algorithms.augmentation import augment
from endless_hero.train.algorithms.learner import Learner, Metrics, mean_metrics
from endless_hero.train.algorithms.networks import is_picture, make_encoder, truth_size
from endless_hero.train.algorithms.rollout import Batch, Rollout
from endless_hero.train.algorithms.spaces import ActionCoder
from endless_hero.train.games import Games
from endless_hero.train.hardware.devices import to_device
from endless_hero.train.hardware.ranks import Ranks
from endless_hero.train.settings import TrainConfig


class RecurrentLearner(Learner):
    """A subclass gives its `loss`."""

    network: ClassVar[type[Agent]] = Agent
    agent: Agent

    def make_network(self, config: TrainConfig, games: Games) -> Agent:
        core = plugins.build("model", config.model, CORES, config.width, **config.model_args)
        if not isinstance(core, torch.nn.Module) or not hasattr(core, "initial_state"):
            raise UserError(
                f"the model {config.model} must be a torch.nn.Module with initial_state(batch)"
            )
        if config.augmentation_weight and not is_picture(games.envs.single_observation_space):
            raise UserError("augmentation_weight needs observations that are one picture")
        actions = ActionCoder(games.envs.single_action_space)
        has_lanes = len(actions.counts) > 1 and not actions.continuous
        return self.network(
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
            lane_critic=has_lanes and config.credit == "lane" and "credit" not in self.unused,
        )

    def batch_shape(self, config: TrainConfig) -> tuple[int, int]:
        return config.rollout_steps, math.ceil(config.num_envs / config.minibatches)

    def attach(self, config: TrainConfig, agent: Any, games: Games, ranks: Ranks) -> None:
        super().attach(config, agent, games, ranks)
        space = games.ground_truth_space
        is_chance = space is not None and space.low.min() >= 0 and space.high.max() <= 1
        self._truth_loss = (
            functional.binary_cross_entropy_with_logits if is_chance else functional.mse_loss
        )

    def advantages(self, rollout: Rollout) -> np.ndarray:
        return estimate_advantages(rollout.outcomes, self.config.gamma, self.config.gae_lambda)

    def make_batch(self, rollout: Rollout) -> Batch:
        """The whole rollout, with its advantages and its returns."""
        advantages = self.advantages(rollout)
        returns = advantages + rollout.outcomes.values[:-1]
        return Batch(
            rollout.inputs,
            rollout.first_state,
            rollout.actions,
            rollout.log_probs,
            to_device(advantages, self.agent.device),
            to_device(returns, self.agent.device),
            rollout.truths,
            rollout.truths_known,
        )

    def minibatches(self, batch: Batch) -> Iterator[Batch]:
        config = self.config
        for _ in range(config.epochs):
            order = torch.randperm(config.num_envs).to(self.agent.device)
            for games in order.tensor_split(min(config.minibatches, config.num_envs)):
                yield batch.of_games(games)

    def learn(self, rollout: Rollout) -> dict[str, float]:
        batch, history = self.make_batch(rollout), []
        for minibatch in self.minibatches(batch):
            match self.loss(minibatch):
                case Tensor(ndim=0) as loss, {**metrics}:
                    history.append(metrics | {"gradient_norm": self.optimizer_step(loss)})
                case _:
                    raise UserError(
                        f"{type(self).__name__}.loss must return (loss, metrics): "
                        "a tensor of one number, and a dict of numbers"
                    )
        # A return less its predicted value is its advantage.
        errors, returns = (part.var(correction=0) for part in (batch.advantages, batch.returns))
        explained = {"explained_variance": float(1 - errors / returns)} if returns else {}
        return mean_metrics(history) | explained

    def loss(self, batch: Batch) -> tuple[Tensor, Metrics]:
        """What to minimise, and numbers to log as `learner/NAME`."""
        raise NotImplementedError

    def with_auxiliary_losses(
        self, loss: Tensor, metrics: Metrics, batch: Batch, outputs: Outputs
    ) -> tuple[Tensor, Metrics]:
        agent, extra = self.agent, {}
        if agent.truth is not None:
            errors = self._truth_loss(agent.truth(outputs.features), batch.truths, reduction="none")
            known = batch.truths_known
            extra["ground_truth"] = (errors.mean(dim=-1) * known).sum() / known.sum().clamp(min=1)
        if agent.decoder is not None:
            extra["reconstruction"] = agent.encoder.reconstruction_error(
                agent.decoder(outputs.features.flatten(0, 1)),
                batch.inputs.observations.flatten(0, 1),
            )
        if self.config.augmentation_weight:
            changed = batch.inputs._replace(observations=augment(batch.inputs.observations))
            choices = agent(changed, batch.first_state).choices
            extra["augmentation"] = choices.divergence_from(outputs.choices).mean()
        for name, term in extra.items():
            loss = loss + getattr(self.config, f"{name}_weight") * term
        return loss, metrics | {f"{name}_loss": term for name, term in extra.items()}
