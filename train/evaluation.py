"""Scoring any player on songs that no training run has seen."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from typing import Any, NamedTuple

import numpy as np

from endless_hero.checks import UserError, Whole, check
from endless_hero.train.figures import episode_figures
from endless_hero.train.games import Games, Task, make_games
from endless_hero.train.means import summarise
from endless_hero.train.players import Player, PlayerSource, holds_replays
from endless_hero.train.seeds import Purpose, derive_seed

DEFAULT_CAP = 10_000
MAX_GAMES = 128


class Episode(NamedTuple):
    game: int
    figures: dict[str, float]
    truncated: bool


def evaluate(
    player: PlayerSource,
    env: str | None = None,
    *,
    options: Mapping[str, Any] | None = None,
    episodes: int = 100,
    seed: int = 0,
    obs_type: str | None = None,
    cap: int = DEFAULT_CAP,
    env_args: Mapping[str, Any] | None = None,
    player_args: Mapping[str, Any] | None = None,
    versus: Sequence[PlayerSource] = (),
) -> dict[str, Any]:
    """Play episodes, and return the means of the final info, by its keys, with what was played.

    `player` is a bot's name, a run folder, "module:Class", a class that is built with the vector
    env, or a `Policy`. `cap` ends episodes that nothing else would.

    It may also be a replay or a folder of them. Then each player in `versus` plays the same songs.
    """
    if holds_replays(player):
        from endless_hero.train.replay_scores import load_replays, score_replays

        replays = load_replays(str(player), options, env=env, obs_type=obs_type, env_args=env_args)
        return score_replays(replays, [Player(rival, player_args) for rival in versus], cap)
    if versus:
        raise UserError("versus puts agents on the songs of replays, so it needs a replay to score")
    chosen = Player(player, player_args)
    return evaluate_task(chosen, chosen.task(env, obs_type, options, env_args), episodes, seed, cap)


def evaluate_task(
    player: Player, task: Task, episodes: int, seed: int, cap: int = DEFAULT_CAP
) -> dict[str, Any]:
    episodes = check("episodes", episodes, Whole(1, 1_000_000))
    capped_task, limit = with_cap(task, cap)
    played = play_episodes(player, capped_task, episodes, seed)
    return {
        "player": player.name,
        "privileged": player.privileged,
        "env": task.env,
        "options": dict(task.options),
        "episodes": episodes,
        "seed": seed,
        "cap": limit,
        "capped": sum(
            episode.truncated and episode.figures["length"] == limit for episode in played
        ),
        **summarise([episode.figures for episode in played]),
    }


def play_episodes(player: Player, task: Task, episodes: int, seed: int) -> list[Episode]:
    """Each game plays a fixed share. Taking the first to finish would favour quick failures."""
    count = min(episodes, MAX_GAMES)
    owed = [len(range(game, episodes, count)) for game in range(count)]
    played: list[Episode] = []
    games = make_games(task, count)
    with closing(games.envs):
        steps = play(player, games, seed)
        while len(played) < episodes:
            for episode in next(steps):
                if owed[episode.game]:
                    owed[episode.game] -= 1
                    played.append(episode)
    return played


def with_cap(task: Task, cap: int) -> tuple[Task, int | None]:
    """The task with a limit on its steps if it may be endless, and the limit now in force."""
    cap = check("cap", cap, Whole(1, 10**12))
    if not task.is_ours:
        with closing(make_games(task, 1).envs) as envs:
            own_limit = envs.spec and envs.spec.max_episode_steps
        env_args = {"max_episode_steps": own_limit or cap, **task.env_args}
        return dataclasses.replace(task, env_args=env_args), env_args["max_episode_steps"]
    given = {**task.env_args, **task.options}
    named = task.presets | {name: value for name, value in given.items() if value is not None}
    if isinstance(named.get("max_steps"), int):
        return task, named["max_steps"]
    if "max_steps" not in named and np.any(named["endless"]):
        return dataclasses.replace(task, options={**task.options, "max_steps": cap}), cap
    return task, None


def play(player: Player, games: Games, seed: int) -> Iterator[list[Episode]]:
    """Play for ever. After each step, and before any reset, yield the episodes that it ended."""
    from endless_hero.info import info_of_game

    seed = check("seed", seed, Whole(0, 2**63 - 1))
    starts = np.ones(games.count, bool)
    observations, _ = games.begin(starts, seed=derive_seed(seed, Purpose.EVALUATION))
    policy = player.policy(games, derive_seed(seed, Purpose.EVALUATED_POLICY))
    returns, lengths = np.zeros(games.count), np.zeros(games.count, int)
    while True:
        observations, rewards, terminated, truncated, info = games.envs.step(
            policy(observations, starts)
        )
        if hasattr(policy, "observe_rewards"):
            policy.observe_rewards(rewards)
        returns, lengths = returns * ~starts + rewards, lengths * ~starts + 1
        starts = terminated | truncated
        yield [
            Episode(
                game,
                episode_figures(info_of_game(info, game), returns[game], lengths[game]),
                bool(truncated[game]),
            )
            for game in np.flatnonzero(starts).tolist()
        ]
        if starts.any():
            observations, _ = games.begin(starts)
