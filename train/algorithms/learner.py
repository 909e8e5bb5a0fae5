"""What all learners share: their optimisers, the learning rate's decay, and a gradient step."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import torch
from torch import Tensor

from endless_hero.checks import UserError, check, check_name, settings_of
from endless_hero.train.algorithms.muon import Muon
from endless_hero.train.algorithms.networks import AnyAgent
from endless_hero.train.algorithms.optimizers import Adam, hidden_matrices
from endless_hero.train.algorithms.rollout import Rollout
from endless_hero.train.errors import TrainingFailed
from endless_hero.train.games import Games
from endless_hero.train.hardware.ranks import Ranks
from endless_hero.train.settings import TrainConfig


@dataclasses.dataclass(frozen=True)
class NoArguments:
    pass


class Learner:
    """A subclass gives its network and its update, and may replace these four."""

    defaults: ClassVar[Mapping[str, Any]] = {}
    """Settings that suit it better than the general defaults."""
    arguments: ClassVar[type] = NoArguments
    """A dataclass of `setting`s, which `algo_args` fills."""
    argument_defaults: ClassVar[Mapping[str, Any]] = {}
    meaningless_figures: ClassVar[Sequence[str]] = ()
    """Those of its figures that never change, and so get no chart."""

    @classmethod
    def whole_arguments(cls, settings: Mapping[str, Any]) -> dict[str, Any]:
        """`algo_args`, checked and with its defaults. Also the place to refuse other settings."""
        given, known = settings["algo_args"], settings_of(cls.arguments)
        if given and not known:
            raise UserError(f"{settings['algo']} takes no algo_args, so not {', '.join(given)}")
        for name in given:
            check_name("argument in algo_args", name, known)
        checked = {name: check(name, value, known[name]["kind"]) for name, value in given.items()}
        return dataclasses.asdict(cls.arguments(**{**cls.argument_defaults, **checked}))

    @staticmethod
    def make_network(config: TrainConfig, games: Games) -> AnyAgent:
        raise NotImplementedError

    @staticmethod
    def batch_shape(config: TrainConfig) -> tuple[int, int]:
        """The steps and the games that one gradient step learns from."""
        return config.rollout_steps, config.num_envs

    def __init__(self, config: TrainConfig, network: Any, games: Games, ranks: Ranks) -> None:
        self._config, self._ranks = config, ranks
        self._decay = 1.0
        self._weights = dict(network.named_parameters())
        self._share_out(hidden_matrices(network, config.width) * (config.optimizer == "muon"))

    def _share_out(self, muon_weights: Sequence[str]) -> None:
        """Muon takes the named weights, and Adam the rest."""
        weights = self._weights
        self.muon_weights = [name for name in weights if name in muon_weights]
        self.optimizers = (
            Adam([weights[name] for name in weights if name not in muon_weights]),
            Muon([weights[name] for name in self.muon_weights]),
        )

    def optimizer_state(self) -> dict[str, Any]:
        """The same on every rank."""
        states = [optimizer.state_dict() for optimizer in self.optimizers]
        return {"optimizers": states, "muon_weights": self.muon_weights}

    def load_optimizer_state(self, state: Mapping[str, Any]) -> None:
        self._share_out(state["muon_weights"])  # a run keeps the split that it began with
        for optimizer, saved in zip(self.optimizers, state["optimizers"], strict=True):
            optimizer.load_state_dict(saved)

    def update(self, rollout: Rollout, share_done: float) -> dict[str, float]:
        """Learn from a rollout. Returns the mean of each figure over the gradient steps."""
        raise NotImplementedError

    def state_dict(self) -> dict[str, Any]:
        """What this rank's learner holds besides the weights and the optimisers, on the CPU."""
        return {}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Restore that."""

    def _set_pace(self, share_done: float) -> float:
        self._decay = min(1.0, (1 - share_done) / max(self._config.decay_share, 1e-12))
        return self._config.learning_rate * self._decay

    @staticmethod
    @torch.no_grad()
    def _means(history: Sequence[Mapping[str, Tensor]]) -> dict[str, float]:
        """An update's one wait for the device, and so the place to find that it failed."""
        table = torch.stack([torch.stack(list(figures.values())) for figures in history]).cpu()
        if not table.isfinite().all():
            for figures in history:
                if broken := [name for name, own in figures.items() if not own.isfinite()]:
                    raise TrainingFailed(
                        f"NaN or infinity in {', '.join(broken)}: "
                        "check the env's observations and rewards, or lower learning_rate"
                    )
        return dict(zip(history[0], table.mean(dim=0).tolist(), strict=True))

    def _descend(self, loss: Tensor) -> Tensor:
        """Take one gradient step. Returns the gradient's norm before clipping."""
        for weight in self._weights.values():
            weight.grad = None
        loss.backward()
        gradients = [own.grad for own in self._weights.values() if own.grad is not None]
        self._ranks.average(gradients)
        norm = torch.nn.utils.get_total_norm(gradients)
        scale = (self._config.max_grad_norm / (norm + 1e-6)).clamp(max=1.0)
        for gradient in gradients:
            gradient.mul_(scale).nan_to_num_(0.0)  # the weights stay whole until `_means` raises
        for optimizer in self.optimizers:
            optimizer.step(self._config.learning_rate * self._decay)
        return norm
