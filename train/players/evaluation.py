"""Scoring any player on songs that no training run has seen."""

import dataclasses
from collections.abc import Mapping, Sequence
from contextlib import closing
from typing import Any

from endless_hero.checks import UserError, Whole, check
from endless_hero.train.figures import meaningless_figures, summarise
from endless_hero.train.games import Task, make_games
from endless_hero.train.players.episodes import Seeds, play_episodes
from endless_hero.train.players.player import Player, PlayerSource, holds_replays

DEFAULT_CAP = 10_000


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

    `player` is the name of a bot or a shipped agent, a run folder, "module:Class", a class that is
    built with the vector env, or a `Policy`. `cap` ends episodes that nothing else would.

    It may also be a replay or a folder of them. Then each player in `versus` plays the same songs.
    """
    if holds_replays(player):
        from endless_hero.train.players.replay_scores import load_replays, score_replays

        replays = load_replays(str(player), options, env=env, obs_type=obs_type, env_args=env_args)
        return score_replays(replays, [Player(rival, player_args) for rival in versus], cap)
    if versus:
        raise UserError("versus puts agents on the songs of replays, so it needs a replay to score")
    chosen = Player(player, player_args)
    return evaluate_task(chosen, chosen.task(env, obs_type, options, env_args), episodes, seed, cap)


def evaluation_seed(seed: int = 0) -> int:
    """What `evaluate` resets its vector env with, for a loop that is to meet the same songs."""
    return Seeds.unseen(seed).games


def evaluate_task(
    player: Player, task: Task, episodes: int, seed: int, cap: int = DEFAULT_CAP
) -> dict[str, Any]:
    episodes = check("episodes", episodes, Whole(1, 1_000_000))
    capped_task, limit = with_cap(task, cap)
    played = play_episodes(player, capped_task, episodes, Seeds.unseen(seed))
    return {
        "player": player.name,
        "privileged": player.privileged,
        "seen": player.has_seen(task),
        "env": task.env,
        "options": dict(task.options),
        "episodes": episodes,
        "seed": int(seed),
        "cap": limit,
        "capped": sum(
            episode.truncated and episode.figures["length"] == limit for episode in played
        ),
        **summarise([episode.figures for episode in played]),
        "meaningless": meaningless_figures([task]),
    }


def with_cap(task: Task, cap: int) -> tuple[Task, int | None]:
    """The task with a limit on its steps if it may be endless, and the limit now in force."""
    cap = check("cap", cap, Whole(1, 10**12))
    if not task.is_ours:
        with closing(make_games(task, 1).envs) as envs:
            own_limit = envs.spec and envs.spec.max_episode_steps
        env_args = {"max_episode_steps": own_limit or cap, **task.env_args}
        return dataclasses.replace(task, env_args=env_args), env_args["max_episode_steps"]
    named = task.named
    if isinstance(named.get("max_steps"), int):
        return task, named["max_steps"]
    if "max_steps" not in named and task.may_be_endless:
        return task.with_options({"max_steps": cap}), cap
    return task, None
