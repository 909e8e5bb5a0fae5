"""Recurrent Q(lambda) with no replay and no target network, after PQN (Gallici et al., 2024).

Each lane has a value for each of its choices, and they add up: Q(s, a) = V(s) + sum of D_i(s, a_i).
So the best action is each lane's best choice, and five lanes need ten outputs and not 32.
"""

from typing import ClassVar

import torch
from torch import Tensor
from torch.nn import functional

from endless_hero.checks import Number, UserError, check
from endless_hero.models import State
from endless_hero.models.agent import Agent, Inputs, Outputs
from endless_hero.models.heads import IMPOSSIBLE, Choices
from endless_hero.train.algorithms.learner import Metrics
from endless_hero.train.algorithms.recurrent import RecurrentLearner
from endless_hero.train.algorithms.rollout import Batch
from endless_hero.train.games import Games
from endless_hero.train.settings import TrainConfig


class Exploration(Choices):
    """A softmax of each lane's values, mixed with a share `epsilon` of even chances."""

    def __init__(self, regrets: Tensor, shape: torch.Size, temperature: float, epsilon: float):
        self.regrets = regrets  # D_i(s, choice) less the best D_i, so never above 0
        possible = regrets[..., :1] > IMPOSSIBLE / 2
        chances = (regrets / temperature).softmax(dim=0).lerp(possible / possible.sum(0), epsilon)
        super().__init__(chances.clamp(min=1e-30).log(), shape)

    def likeliest(self) -> Tensor:
        return self.best(self.regrets)


class QAgent(Agent):
    """Its policy's logits are the lanes' values, and its `values` are those of the best action."""

    temperature: float
    epsilon: float

    def forward(self, inputs: Inputs, state: State) -> Outputs:
        logits, values, features, state = super().forward(inputs, state)
        gains = logits.log_chances - logits.log_chances[:1]
        best = gains.amax(dim=0)
        choices = Exploration(gains - best, values.shape, self.temperature, self.epsilon)
        return Outputs(choices, values + best.sum(dim=0).view_as(values), features, state)


class Pqn(RecurrentLearner):
    """With the best action's value as V, the returns of GAE are those of Peng's Q(lambda)."""

    network: ClassVar = QAgent
    defaults: ClassVar = {"action_bias": 0.0}
    unused: ClassVar = (
        "clip",
        "credit",
        "advantage_floor",
        "entropy_weight",
        "barrier_weight",
        "value_weight",
    )
    LOSS_WEIGHT = 8.0  # so that its gradients are of the size that `max_grad_norm` expects

    def __init__(self, temperature: float = 0.3, epsilon: float = 0.1) -> None:
        self.temperature = check("temperature", temperature, Number(1e-6, 1_000_000))
        self.epsilon = check("epsilon", epsilon, Number(0, 1))

    def make_network(self, config: TrainConfig, games: Games) -> Agent:
        agent = super().make_network(config, games)
        if agent.continuous:
            raise UserError(
                f"{config.algo} needs actions that it can list, not "
                f"{games.envs.single_action_space}: use ppo or a2c"
            )
        agent.temperature, agent.epsilon = self.temperature, self.epsilon
        return agent

    def loss(self, batch: Batch) -> tuple[Tensor, Metrics]:
        choices, best, _, _ = outputs = self.agent(batch.inputs, batch.first_state)
        taken = best + choices.chosen(choices.regrets, batch.actions).sum(dim=-1)
        metrics = {"q_loss": functional.mse_loss(taken, batch.returns), "q_value": taken.mean()}
        loss = self.LOSS_WEIGHT * metrics["q_loss"]
        return self.with_auxiliary_losses(loss, metrics, batch, outputs)
