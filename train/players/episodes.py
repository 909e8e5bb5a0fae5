"""The one loop in which a player plays episodes."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from typing import Any, NamedTuple

import numpy as np

from endless_hero.checks import Whole, check
from endless_hero.envs.changing_options import set_options
from endless_hero.train.figures import episode_figures
from endless_hero.train.games import Games, Task, make_games
from endless_hero.train.players.player import Player
from endless_hero.train.seeds import Purpose, derive_seed

MAX_GAMES = 128


class Seeds(NamedTuple):
    games: int
    policy: int

    @classmethod
    def unseen(cls, seed: int, *policy_key: int) -> "Seeds":
        """For songs that no training run has seen."""
        seed = check("seed", seed, Whole(0, 2**63 - 1))
        policy = derive_seed(seed, Purpose.EVALUATED_POLICY, *policy_key)
        return cls(derive_seed(seed, Purpose.EVALUATION), policy)


class Episode(NamedTuple):
    game: int
    number: int  # among its game's episodes, from 0
    figures: dict[str, float]
    truncated: bool


class Step(NamedTuple):
    actions: np.ndarray
    ended: list[Episode]


def play(
    player: Player,
    games: Games,
    seeds: Seeds,
    change: Callable[[np.ndarray], np.ndarray] | None = None,
) -> Iterator[Step]:
    """Play for ever. Each step is yielded before the games that it ended begin again.

    `change` turns the actions that the player chose into those that are played.
    """
    from endless_hero.envs.info import info_of_game
    from endless_hero.train.players.entrants import policy_for

    starts = np.ones(games.count, bool)
    observations, _ = games.begin(starts, seed=seeds.games)
    policy = policy_for(player, games, seeds.policy)
    returns, (lengths, numbers) = np.zeros(games.count), np.zeros((2, games.count), int)
    while True:
        actions = policy(observations, starts)
        if change:
            actions = change(actions)
            if hasattr(policy, "observe_actions"):
                policy.observe_actions(actions)
        observations, rewards, terminated, truncated, info = games.envs.step(actions)
        if hasattr(policy, "observe_rewards"):
            policy.observe_rewards(rewards)
        returns, lengths = returns * ~starts + rewards, lengths * ~starts + 1
        starts = terminated | truncated
        ended = [
            Episode(
                game,
                int(numbers[game]),
                episode_figures(info_of_game(info, game), returns[game], lengths[game]),
                bool(truncated[game]),
            )
            for game in np.flatnonzero(starts).tolist()
        ]
        yield Step(actions, ended)
        if ended:
            numbers += starts
            observations, _ = games.begin(starts)


def play_episodes(
    player: Player,
    task: Task,
    episodes: int,
    seeds: Seeds,
    at_once: int = MAX_GAMES,
    options_by_game: Sequence[Mapping[str, Any]] | None = None,
) -> list[Episode]:
    """Each game plays a fixed share. Taking the first to finish would favour quick failures."""
    games = make_games(task, min(episodes, at_once))
    played: list[Episode] = []
    with closing(games.envs):
        if options_by_game is not None:
            set_options(games.envs, options_by_game)
        steps = play(player, games, seeds)
        while len(played) < episodes:
            ended = next(steps).ended
            played += (own for own in ended if own.number * games.count + own.game < episodes)
    return played
