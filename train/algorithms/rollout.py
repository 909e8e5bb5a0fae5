"""What a learner learns from: a fixed number of steps of a batch of games."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from torch import Tensor

from endless_hero.models import State
from endless_hero.models.agent import Inputs


class Outcomes(NamedTuple):
    """What the steps led to, and what the agent expected of them. Arrays are time x games."""

    rewards: np.ndarray
    """Times `reward_scale`."""
    terminated: np.ndarray
    ends: np.ndarray
    values: np.ndarray
    """With one more row, for the observation after the last step."""
    final_values: np.ndarray
    """Of a truncated episode's final observation, and else 0."""
    cut_short: list[dict[int, np.ndarray]]
    """For each step, the final observations of the games that it truncated."""
    last_observations: np.ndarray


@dataclass
class Rollout:
    """Tensors but `first_state` are time x games. Every step is real: none is padding or filler."""

    inputs: Inputs
    first_state: State
    actions: Tensor
    log_probs: Tensor
    features: Tensor
    truths: Tensor
    truths_known: Tensor
    outcomes: Outcomes


@dataclass
class Batch:
    """Some games of a rollout, with their returns. Tensors but `first_state` are time x games."""

    inputs: Inputs
    first_state: State
    actions: Tensor
    log_probs: Tensor
    advantages: Tensor
    returns: Tensor
    truths: Tensor
    truths_known: Tensor
    lane_log_probs: Tensor | None = None
    """With credit by lane, this and the next are time x games x lanes."""
    lane_advantages: Tensor | None = None

    def of_games(self, games: Tensor) -> "Batch":
        steps = {name: part for name, part in vars(self).items() if isinstance(part, Tensor)}
        return Batch(
            Inputs(*(part.index_select(1, games) for part in self.inputs)),
            tuple(part[games] for part in self.first_state),
            **{name: part.index_select(1, games) for name, part in steps.items()},
        )
