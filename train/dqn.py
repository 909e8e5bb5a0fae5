"""Deep Q-learning, with Rainbow's six parts as switches."""

import copy
from collections.abc import Mapping
from typing import Any

import torch
from gymnasium import spaces
from torch import Tensor
from torch.nn import functional

from endless_hero.models.q_network import QNetwork
from endless_hero.train.agents import to_device
from endless_hero.train.algorithms import DqnArgs
from endless_hero.train.config import TrainConfig
from endless_hero.train.learner import Learner
from endless_hero.train.ranks import Ranks
from endless_hero.train.replay import Replay, Sample
from endless_hero.train.rollout import Rollout


def project(chances: Tensor, returns: Tensor, atoms: Tensor) -> Tensor:
    """Move each chance, which stands at its return, to the two nearest atoms."""
    returns = returns.clamp(atoms[0], atoms[-1])
    nearness = 1 - (returns[:, :, None] - atoms).abs() / (atoms[1] - atoms[0])
    return torch.einsum("nr,nrz->nz", chances, nearness.clamp(min=0))


def epsilon(args: DqnArgs, share_done: float) -> float:
    if args.noisy:
        return 0.0
    fallen = (share_done - args.epsilon_hold) / max(args.epsilon_fall, 1e-12)
    return 1 - (1 - args.epsilon_end) * min(1, max(0, fallen))


class Dqn(Learner):
    def __init__(
        self, config: TrainConfig, network: QNetwork, ranks: Ranks, space: spaces.Space[Any]
    ) -> None:
        super().__init__(config, network, ranks)
        self.args = DqnArgs(**config.algo_args)
        self.network = self.target = network
        if self.args.target_updates > 1:
            self.target = copy.deepcopy(network).requires_grad_(False)
        self.replay = Replay(self.args.replay_size, config.num_envs, space)
        self._steps = self._updates = 0

    def update(self, rollout: Rollout, share_done: float) -> dict[str, float]:
        args, config = self.args, self._config
        self._remember(rollout)
        figures = {"learning_rate": self._set_pace(share_done), "epsilon": 1.0}
        if self._steps < args.warm_up_steps:
            return figures
        figures["epsilon"] = epsilon(args, share_done)
        self.network.epsilon.fill_(figures["epsilon"])
        correction = args.correction_start + (1 - args.correction_start) * share_done
        history = []
        for _ in range(args.updates):
            if self._updates % args.target_updates == 0 and self.target is not self.network:
                self.target.load_state_dict(self.network.state_dict())
            self._updates += 1
            places = self.replay.draw(args.batch_size)
            sample = self.replay.sample(places, args.n_step, config.gamma, correction)
            loss, errors, own = self.loss(sample)
            history.append(own | {"gradient_norm": self._descend(loss, own)})
            if args.prioritised:
                self.replay.prioritise(places, errors.cpu().numpy(), args.priority_power)
        return self._means(history) | figures

    def _remember(self, rollout: Rollout) -> None:
        outcomes = rollout.outcomes
        seen = rollout.inputs.observations.cpu().numpy()
        after = [*seen[1:], outcomes.last_observations]
        for time, actions in enumerate(self.network.number(rollout.actions).cpu().numpy()):
            self.replay.add(
                seen[time],
                actions,
                outcomes.rewards[time],
                outcomes.terminated[time],
                after[time],
                outcomes.cut_short[time],
            )
        self._steps += outcomes.rewards.size * self._ranks.count

    def loss(self, sample: Sample) -> tuple[Tensor, Tensor, dict[str, Tensor]]:
        """The loss, each step's error, and figures to log."""
        network = self.network
        observations, actions, returns, discounts, later, weights = (
            to_device(part, network.device) for part in sample
        )
        rows = torch.arange(len(actions), device=network.device)
        with torch.no_grad():
            ahead = self.target.outputs(later)
            chooser = network.outputs(later) if self.args.double else ahead
            ahead = ahead[rows, network.values(chooser).argmax(dim=1)]
        taken = network.outputs(observations)[rows, actions]
        if network.atoms is None:
            # y = R + discount Q_target(s', a')
            goal = returns + discounts * ahead[:, 0]
            measure = functional.huber_loss if self.args.huber else functional.mse_loss
            losses, errors = (
                measure(taken[:, 0], goal, reduction="none"),
                (taken[:, 0] - goal).abs(),
            )
        else:
            shifted = returns[:, None] + discounts[:, None] * network.atoms
            goal = project(ahead.softmax(dim=-1), shifted, network.atoms)
            errors = functional.kl_div(taken.log_softmax(dim=-1), goal, reduction="none").sum(-1)
            losses = errors = errors.clamp(min=0)
        loss = (weights * losses).mean()
        return loss, errors.detach(), {"q_loss": loss, "q_value": network.values(taken).mean()}

    def state_dict(self) -> dict[str, Any]:
        return {
            "replay": self.replay.state_dict(),
            "target": self.target.state_dict(),
            "counts": [self._steps, self._updates],
        }

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        self.replay.load_state_dict(state["replay"])
        self.target.load_state_dict(state["target"])
        self._steps, self._updates = state["counts"]
