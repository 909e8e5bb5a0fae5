"""Deep Q-learning, with Rainbow's six parts as switches."""

import copy
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import torch
from torch import Tensor
from torch.nn import functional

from endless_hero.checks import Flag, Number, UserError, Whole, check, kinds_of, setting
from endless_hero.models.q_network import QNetwork
from endless_hero.train.algorithms.learner import Learner, mean_metrics
from endless_hero.train.algorithms.networks import make_encoder
from endless_hero.train.algorithms.replay_buffer import Replay, Sample
from endless_hero.train.algorithms.rollout import Rollout
from endless_hero.train.algorithms.spaces import ActionCoder
from endless_hero.train.games import Games
from endless_hero.train.hardware.devices import to_device
from endless_hero.train.hardware.ranks import Ranks
from endless_hero.train.settings import TrainConfig

MAX_Q_OUTPUTS = 4_096
_SHARE = Number(0, 1)
_RETURN = Number(-1_000_000, 1_000_000)


@dataclass(eq=False)
class DqnArgs:
    double: bool = setting(False, Flag(), "The learning network picks the next action.")
    dueling: bool = setting(False, Flag(), "Separate outputs for the state and for each action.")
    n_step: int = setting(1, Whole(1, 100), "Rewards summed before the bootstrap.")
    prioritised: bool = setting(False, Flag(), "Replay a step more often the larger its error.")
    noisy: bool = setting(False, Flag(), "Explore by learned noise in the weights, not by epsilon.")
    distributional: bool = setting(False, Flag(), "Learn the return's distribution over atoms.")

    replay_size: int = setting(20_000, Whole(2, 10**7), "Observations kept, over a rank's games.")
    batch_size: int = setting(128, Whole(1, 65_536), "Steps in each update.")
    updates: int = setting(2, Whole(1, 65_536), "Updates after each rollout.")
    warm_up_steps: int = setting(1_000, Whole(0, 10**12), "Steps before the first update.")
    target_updates: int = setting(
        100, Whole(1, 10**9), "Updates between copies to the target network. 1 is to have none."
    )
    layers: int = setting(1, Whole(0, 64), "Hidden layers after the encoder.")
    huber: bool = setting(True, Flag(), "Huber's loss in place of the squared error.")
    epsilon_hold: float = setting(0.0, _SHARE, "Share of the run for which epsilon stays at 1...")
    epsilon_fall: float = setting(0.3, _SHARE, "...and over which it then falls in a line...")
    epsilon_end: float = setting(0.03, _SHARE, "...to this.")
    priority_power: float = setting(0.5, _SHARE, "A step's chance goes as its error to this power.")
    correction_start: float = setting(
        0.4, _SHARE, "The power of the importance weights, which rises to 1 over the run."
    )
    atoms: int = setting(21, Whole(2, 1_000), "Returns that a distribution can put weight on.")
    lowest_return: float = setting(-5.0, _RETURN, "The first atom.")
    highest_return: float = setting(5.0, _RETURN, "The last atom.")

    def __post_init__(self) -> None:
        for name, kind in kinds_of(DqnArgs).items():
            setattr(self, name, check(name, getattr(self, name), kind))
        if self.lowest_return >= self.highest_return:
            raise UserError("lowest_return must be below highest_return")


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


class Dqn(DqnArgs, Learner):
    network: ClassVar = QNetwork
    defaults: ClassVar = {
        "model": "mlp",
        "width": 128,
        "num_envs": 16,
        "rollout_steps": 4,
        "learning_rate": 1e-3,
        "steps": 80_000,
        "max_grad_norm": 10.0,
        "checkpoint_seconds": 120.0,  # a checkpoint holds the whole replay
    }
    unused: ClassVar = (
        *("last_action", "last_reward", "action_bias"),
        *("minibatches", "epochs", "gae_lambda", "clip", "credit", "advantage_floor"),
        *("entropy_weight", "barrier_weight", "value_weight"),
        *("ground_truth_weight", "reconstruction_weight", "augmentation_weight"),
    )

    def make_network(self, config: TrainConfig, games: Games) -> QNetwork:
        if config.model.lower() != "mlp" or config.model_args != {"frames": 1}:
            raise UserError(
                f"{config.algo} replays single steps, so it has no memory: model must be mlp, "
                "with no model_args. pqn learns values with any core"
            )
        actions = ActionCoder(games.envs.single_action_space)
        if actions.continuous:
            raise UserError(
                f"{config.algo} needs actions that it can list, not "
                f"{games.envs.single_action_space}: use ppo or a2c"
            )
        counts = actions.counts
        if math.prod(counts) > MAX_Q_OUTPUTS:
            raise UserError(
                f"{config.algo} needs an output for each of {math.prod(counts):,} actions; "
                f"the limit is {MAX_Q_OUTPUTS:,}"
            )
        atoms = torch.linspace(self.lowest_return, self.highest_return, self.atoms)
        return QNetwork(
            make_encoder(games.envs.single_observation_space, config.width, config.encoder),
            config.width,
            counts,
            layers=self.layers,
            dueling=self.dueling,
            noisy=self.noisy,
            atoms=atoms if self.distributional else None,
        )

    def batch_shape(self, config: TrainConfig) -> tuple[int, int]:
        return 1, self.batch_size

    def attach(self, config: TrainConfig, agent: Any, games: Games, ranks: Ranks) -> None:
        super().attach(config, agent, games, ranks)
        self.target = (
            copy.deepcopy(agent).requires_grad_(False) if self.target_updates > 1 else agent
        )
        self.replay = Replay(self.replay_size, config.num_envs, games.envs.single_observation_space)
        self._steps = self._updates = 0

    def learn(self, rollout: Rollout) -> dict[str, float]:
        self._remember(rollout)
        if self._steps < self.warm_up_steps:
            return {"epsilon": 1.0}
        self.agent.epsilon.fill_(exploration := epsilon(self, self.share_done))
        correction = self.correction_start + (1 - self.correction_start) * self.share_done
        history = []
        for _ in range(self.updates):
            if self._updates % self.target_updates == 0 and self.target is not self.agent:
                self.target.load_state_dict(self.agent.state_dict())
            self._updates += 1
            places = self.replay.draw(self.batch_size)
            sample = self.replay.sample(places, self.n_step, self.config.gamma, correction)
            loss, errors, metrics = self.loss(sample)
            history.append(metrics | {"gradient_norm": self.optimizer_step(loss)})
            if self.prioritised:
                self.replay.prioritise(
                    places, errors.nan_to_num().cpu().numpy(), self.priority_power
                )
        return mean_metrics(history) | {"epsilon": exploration}

    def _remember(self, rollout: Rollout) -> None:
        outcomes = rollout.outcomes
        seen = rollout.inputs.observations.cpu().numpy()
        after = [*seen[1:], outcomes.last_observations]
        for time, actions in enumerate(self.agent.number(rollout.actions).cpu().numpy()):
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
        """The loss, each step's error, and metrics to log."""
        network = self.agent
        observations, actions, returns, discounts, later, weights = (
            to_device(part, network.device) for part in sample
        )
        rows = torch.arange(len(actions), device=network.device)
        with torch.no_grad():
            ahead = self.target.outputs(later)
            chooser = network.outputs(later) if self.double else ahead
            ahead = ahead[rows, network.values(chooser).argmax(dim=1)]
        taken = network.outputs(observations)[rows, actions]
        if network.atoms is None:
            # y = R + discount Q_target(s', a')
            goal = returns + discounts * ahead[:, 0]
            measure = functional.huber_loss if self.huber else functional.mse_loss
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
            "target": {name: own.cpu() for name, own in self.target.state_dict().items()},
            "counts": [self._steps, self._updates],
        }

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        self.replay.load_state_dict(state["replay"])
        self.target.load_state_dict(state["target"])
        self._steps, self._updates = state["counts"]


@dataclass(eq=False)
class Rainbow(Dqn):
    double: bool = True
    dueling: bool = True
    n_step: int = 3
    prioritised: bool = True
    noisy: bool = True
    distributional: bool = True
