"""What the proofs share: their result, and batches of games that are played once through."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np

from endless_hero.checks import UserError
from endless_hero.engine.records import LANE_BITS
from endless_hero.envs.registry import ENV_IDS, id_presets, is_duel_id, is_paper_id
from endless_hero.envs.vector import HeroVectorEnv
from endless_hero.options import Options, named_options
from endless_hero.simulation.episode_plans import resolve

ENDLESS_STEPS = 800  # of an endless game, unless `max_steps` is named

Chooser = Callable[[np.ndarray, np.ndarray], np.ndarray]  # lanes, from observations and those due


@dataclass(frozen=True)
class Proof:
    """It is true if the property holds. `evidence` says what was found."""

    holds: bool
    evidence: str

    def __bool__(self) -> bool:
        return self.holds


class Moment(NamedTuple):
    observations: np.ndarray
    rewards: np.ndarray
    due: np.ndarray  # the lanes of `ground_truth`
    playing: np.ndarray  # the games whose first episode goes on
    info: dict[str, Any]


def options_of(env_id: str, options: Mapping[str, Any]) -> Options:
    presets = id_presets(env_id)
    if presets is None or is_duel_id(env_id) or is_paper_id(env_id):
        raise UserError(f"the proofs are for {', '.join(ENV_IDS)}, not {env_id}")
    named = named_options(options)
    if "song" in named or any(isinstance(own, tuple) for own in named.values()):
        raise UserError("the proofs take one value for each option, and no song file")
    return resolve(presets | named)


def make_games(env_id: str, count: int, obs_type: str, options: Mapping[str, Any]) -> HeroVectorEnv:
    cap = {"max_steps": ENDLESS_STEPS} if options_of(env_id, options).endless else {}
    named = {"obs_type": obs_type, "action_type": "discrete", **cap, **options}
    envs = gym.make_vec(env_id, count, **named)
    assert isinstance(envs, HeroVectorEnv)
    envs.action_space.seed(0)
    return envs


def moments(envs: HeroVectorEnv, choose: Chooser, seed: Any = 0) -> Iterator[Moment]:
    """From the reset until every game has ended once. A moment's index is its time."""
    observations, info = envs.reset(seed=seed)
    rewards, playing = np.zeros(envs.num_envs), np.ones(envs.num_envs, bool)
    while True:
        due = (info["ground_truth"] > 0) @ LANE_BITS
        yield Moment(observations, rewards, due, playing, info)
        if not playing.any():
            return
        observations, rewards, terminated, truncated, info = envs.step(choose(observations, due))
        playing = playing & ~(terminated | truncated)


def sloppy_player(slips: float, seed: int = 0) -> Chooser:
    """Plays the first game's due lanes in every game, and at times a random set instead."""
    rng = np.random.default_rng(seed)
    return lambda _, due: np.full_like(due, rng.integers(32) if rng.random() < slips else due[0])
