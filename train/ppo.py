"""Proximal policy optimisation over whole segments, so that any core learns through time."""

import torch
from gymnasium import spaces
from torch import Tensor
from torch.nn import Parameter, functional
from torch.optim import Optimizer

from endless_hero.models.agent import Agent
from endless_hero.train.config import TrainConfig
from endless_hero.train.errors import TrainingFailed
from endless_hero.train.muon import Muon
from endless_hero.train.ranks import Ranks
from endless_hero.train.rollout import Rollout


def _make_optimizers(config: TrainConfig, parameters: list[Parameter]) -> list[Optimizer]:
    """Muon, if chosen, takes the hidden matrices. Adam takes all else, such as biases and heads."""
    matrices: list[Parameter] = []
    others: list[Parameter] = []
    for weight in parameters:
        hidden = weight.ndim == 2 and min(weight.shape) >= config.width
        (matrices if hidden and config.optimizer == "muon" else others).append(weight)
    adam = torch.optim.Adam(others, config.learning_rate, eps=1e-5, fused=True)
    return [adam, Muon(matrices, config.learning_rate)]


class Ppo:
    def __init__(
        self, config: TrainConfig, agent: Agent, ranks: Ranks, truth_space: spaces.Box | None
    ) -> None:
        self._config, self._agent, self._ranks = config, agent, ranks
        self._decay = 1.0
        self._parameters = list(agent.parameters())
        self.optimizers = _make_optimizers(config, self._parameters)
        is_chance = (
            truth_space is not None and truth_space.low.min() >= 0 and truth_space.high.max() <= 1
        )
        self._truth_loss = (
            functional.binary_cross_entropy_with_logits if is_chance else functional.mse_loss
        )

    def update(self, rollout: Rollout, share_done: float) -> dict[str, float]:
        """Learn from a rollout. Returns the mean of each figure over the minibatches."""
        config = self._config
        self._decay = min(1.0, (1 - share_done) / max(config.decay_share, 1e-12))
        learning_rate = config.learning_rate * self._decay
        for optimizer in self.optimizers:
            optimizer.param_groups[0]["lr"] = learning_rate
        history = []
        for _ in range(config.epochs):
            order = torch.randperm(config.num_envs).to(self._agent.device)
            for games in order.tensor_split(min(config.minibatches, config.num_envs)):
                loss, figures = self.loss(rollout.of_games(games))
                figures["gradient_norm"] = self._descend(loss, figures)
                history.append(torch.stack(list(figures.values())).detach())
        means = torch.stack(history).mean(dim=0).tolist()
        return dict(zip(figures, means, strict=True)) | {"learning_rate": learning_rate}

    def loss(self, batch: Rollout) -> tuple[Tensor, dict[str, Tensor]]:
        config, agent = self._config, self._agent
        choices, values, features, _ = agent(batch.inputs, batch.first_state)
        log_ratio = choices.log_prob(batch.actions) - batch.log_probs
        ratio = log_ratio.exp()
        spread, mean = torch.std_mean(batch.advantages, correction=0)
        advantages = (batch.advantages - mean) / spread.clamp(min=max(config.advantage_floor, 1e-8))
        # L = -min(ratio A, clip(ratio) A)
        clipped = ratio.clamp(1 - config.clip, 1 + config.clip)
        figures = {
            "policy_loss": -torch.min(ratio * advantages, clipped * advantages).mean(),
            "value_loss": functional.mse_loss(values, batch.returns),
            "entropy": choices.entropy().mean(),
        }
        loss = figures["policy_loss"] + config.value_weight * figures["value_loss"]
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
        with torch.no_grad():
            figures["kl"] = (ratio - 1 - log_ratio).mean()
            figures["clipped_share"] = (ratio != clipped).float().mean()
        return loss, figures

    def _descend(self, loss: Tensor, figures: dict[str, Tensor]) -> Tensor:
        self._agent.zero_grad()
        loss.backward()
        self._ranks.average([weight.grad for weight in self._parameters if weight.grad is not None])
        norm = torch.nn.utils.clip_grad_norm_(
            self._parameters, self._config.max_grad_norm, foreach=True
        )
        if not (norm + loss.detach()).isfinite():
            broken = [name for name, figure in figures.items() if not figure.isfinite()]
            raise TrainingFailed(
                f"NaN or infinity in {', '.join(broken) or 'the gradient'}: "
                "check the env's observations and rewards, or lower learning_rate"
            )
        for optimizer in self.optimizers:
            optimizer.step()
        return norm
