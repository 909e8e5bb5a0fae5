"""What a dataset is made from: episodes' seeds and actions, and a single env to play them on."""

import dataclasses
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
from gymnasium.envs.registration import EnvSpec

from endless_hero import replay
from endless_hero.checks import UserError, Whole, check, check_name, printable
from endless_hero.envs.registry import DUEL_IDS, id_presets, is_duel_id
from endless_hero.envs.spaces import actions_of_lanes
from endless_hero.options import check_options, named_options
from endless_hero.replay import Replay
from endless_hero.train.datasets.mistakes import Mistakes
from endless_hero.train.games import Games, Task, make_games
from endless_hero.train.players.episodes import MAX_GAMES, Seeds, play
from endless_hero.train.players.evaluation import with_cap
from endless_hero.train.players.player import Player
from endless_hero.train.players.replay_scores import load_replays
from endless_hero.train.seeds import Purpose, derive_seed

_BATCH_ARGUMENTS = ("copy", "num_threads", "autoreset_mode")
_SPACE_ARGUMENTS = ("obs_size", "action_type")
_REPLAYED_DUELS = EnvSpec("ReplayedDuelHero-v0", "endless_hero.duel.recorded:ReplayedDuels")
_STEPS = Whole(1, 10**12)
_SONGS, _POLICY, _MISTAKES = range(3)


class Performance(NamedTuple):
    """One episode, from `reset(seed=seed, options=options)`."""

    seed: int
    options: Mapping[str, Any]
    actions: np.ndarray
    mistakes: np.ndarray
    known_return: float | None  # playing it again must give the same
    about: Mapping[str, Any]


class Source(NamedTuple):
    env: gym.Env[Any, Any]
    about: dict[str, Any]
    performances: Iterator[Performance]


def _seed(seed: int, *use: int) -> int:
    """Apart from evaluation's, so that an agent that learns from a dataset is scored unseen."""
    return derive_seed(check("seed", seed, Whole(0, 2**63 - 1)), Purpose.DATASET, *use)


def of_player(
    player: Player, task: Task, episodes: int, cap: int, mistakes: float, seed: int
) -> Source:
    episodes = check("episodes", episodes, Whole(1, 1_000_000))
    task, first_seed = _with_limits(task, cap), _seed(seed, _SONGS)
    # An opponent's own draws follow the seed of its batch's first game.
    at_once = 1 if is_duel_id(task.env) else MAX_GAMES

    def performances() -> Iterator[Performance]:
        for done in range(0, episodes, at_once):
            games = make_games(task, min(at_once, episodes - done))
            seeds = Seeds(first_seed + done, _seed(seed, _POLICY, done))
            space, options = games.envs.single_action_space, {} if task.is_ours else task.options
            with closing(games.envs):
                erring = Mistakes(mistakes, space, _seed(seed, _MISTAKES, done))
                played = _first_episodes(player, games, seeds, erring)
            for game, own in enumerate(played):
                yield Performance(seeds.games + game, options, *own, about={})

    about = {"player": player.name, "privileged": player.privileged, "env": task.env}
    return Source(_single_env(task), about, performances())


def _with_limits(task: Task, cap: int) -> Task:
    """Our games take theirs as an option: Gymnasium's limit would cost them their last figures."""
    task = with_cap(task, cap)[0]
    arguments = dict(task.env_args)
    if not task.is_ours or (limit := arguments.pop("max_episode_steps", None)) is None:
        return task
    options = {**task.options, **_cut_off(task.named, check("max_episode_steps", limit, _STEPS))}
    return dataclasses.replace(task, options=options, env_args=arguments)


def _cut_off(options: Mapping[str, Any], steps: int) -> dict[str, Any]:
    """A list of limits keeps its length, and so its draws."""
    own = check_options({"max_steps": options.get("max_steps", steps)})["max_steps"]
    return {"max_steps": np.minimum(own, steps).tolist()}


def _single_env(task: Task) -> gym.Env[Any, Any]:
    arguments = dict(task.env_args)
    if task.is_ours:
        arguments = {name: own for name, own in arguments.items() if name not in _BATCH_ARGUMENTS}
        arguments |= {"obs_type": task.obs_type} if task.obs_type else {}
        arguments |= named_options(task.options) | {"fixed_info": True}
    try:
        return gym.make(task.env, **arguments)
    except (gym.error.Error, ImportError, TypeError) as error:
        raise UserError(f"cannot make the env {task.env}: {error}") from None


def _first_episodes(
    player: Player, games: Games, seeds: Seeds, mistakes: Mistakes
) -> list[tuple[np.ndarray, np.ndarray, float]]:
    """Each game's actions, mistakes and return. Only a first episode follows from a seed alone."""
    live_lanes = games.ours and games.ours.batch.games["rules"]["lanes"]
    steps = []
    figures: dict[int, dict[str, float]] = {}

    def with_mistakes(chosen: np.ndarray) -> np.ndarray:
        steps.append(mistakes.make(chosen, live_lanes))
        return steps[-1][0]

    for step in play(player, games, seeds, with_mistakes):
        figures |= {own.game: own.figures for own in step.ended if own.number == 0}
        if len(figures) == games.count:
            break
    actions, erring = (np.stack(column, axis=1) for column in zip(*steps, strict=True))
    return [
        (actions[game, : int(own["length"])], erring[game, : int(own["length"])], own["return"])
        for game, own in sorted(figures.items())
    ]


def of_replays(
    path: str,
    env_id: str | None,
    obs_type: str | None,
    options: Mapping[str, Any] | None,
    env_args: Mapping[str, Any] | None,
    mistakes: float,
    seed: int,
) -> Source:
    replays = _of_one_kind(load_replays(path, options), env_id)
    for name in env_args or ():
        check_name("env argument for replays", name, _SPACE_ARGUMENTS)
    for one in replays:  # all of them before anything is written
        replay.score(one)
    first = replays[0].env
    # An id only presets options, so episodes of several ids each name those themselves.
    plainest = "DuelHero-v0" if first in DUEL_IDS else "Hero-v0"
    shared_id = first if all(one.env == first for one in replays) else plainest
    arguments = {"obs_type": obs_type or "vector", **(env_args or {}), "fixed_info": True}
    arguments.setdefault("action_type", "multi_discrete")
    env = gym.make(_REPLAYED_DUELS if first in DUEL_IDS else shared_id, **arguments)
    erring = Mistakes(mistakes, env.action_space, _seed(seed, _MISTAKES))
    about = {"player": Path(path).resolve().stem, "privileged": False, "env": shared_id}
    return Source(env, about, (_performance_of(one, env, erring) for one in replays))


def _of_one_kind(replays: Sequence[Replay], env_id: str | None) -> list[Replay]:
    """A dataset has one pair of spaces, and duels have their own."""
    if env_id is not None:
        check_name("env among the replays", env_id, sorted({one.env for one in replays}))
        return [one for one in replays if one.env == env_id]
    solos = [one for one in replays if not one.rival]
    if solos and (duels := [str(one.path) for one in replays if one.rival]):
        warnings.warn(
            "duels have spaces of their own, so these are left out; name their id as the env "
            f"for a dataset of them: {printable(', '.join(duels))}",
            stacklevel=1,
        )
    return solos or list(replays)


def _performance_of(one: Replay, env: Any, mistakes: Mistakes) -> Performance:
    options = {**(id_presets(one.env) or {}), **named_options(one.options)}
    options |= _cut_off(options, len(one.actions))  # for a game that was left early
    about = {"player": one.player, "by_person": one.by_person}
    if one.rival:
        options["rival_actions"] = np.frombuffer(bytes(one.rival_actions), np.uint8)
        about["rival"] = one.rival
    env.reset(seed=one.seed, options=options)
    actions = actions_of_lanes(np.frombuffer(bytes(one.actions), np.uint8), env.action_space)
    played = mistakes.make(actions, env.unwrapped.batch.games["rules"]["lanes"])
    return Performance(one.seed, options, *played, known_return=None, about=about)
