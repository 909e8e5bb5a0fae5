"""Turning what a user names (a bot, a run, a class, or a policy itself) into a player."""

import dataclasses
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from endless_hero.checks import UserError, plain, suggest
from endless_hero.curricula.routes import hardest_game
from endless_hero.envs.registry import id_presets, is_duel_id
from endless_hero.options import IMPLIED, OPTIONS
from endless_hero.policy import Policy
from endless_hero.train import plugins
from endless_hero.train.config.parts import agents, bots
from endless_hero.train.folders.run_folder import RunFolder
from endless_hero.train.folders.shipped import find_run
from endless_hero.train.folders.trust import note_named
from endless_hero.train.games import Games, Task

PlayerSource = str | Path | type | Policy


def _is_bot(source: PlayerSource) -> bool:
    return isinstance(source, str) and source.lower() in bots()


def holds_replays(source: PlayerSource) -> bool:
    """Whether it names a file, or a folder of .json files that is not a run."""
    from endless_hero import replay

    if not isinstance(source, str | Path) or _is_bot(source):
        return False
    return not RunFolder(source).record_path.exists() and bool(replay.find(source))


class Player:
    def __init__(self, source: PlayerSource, args: Mapping[str, Any] | None = None) -> None:
        self.source, self.args, self.is_bot = source, dict(args or {}), _is_bot(source)
        is_named = isinstance(source, str | Path)
        self.name = str(source) if is_named else getattr(source, "__name__", type(source).__name__)
        self.run: RunFolder | None = None
        if isinstance(source, str | Path) and not self.is_bot:
            if holds_replays(source):
                raise UserError(f"{source} is not a player: only eval and watch take replays")
            self.run = find_run(source) or (RunFolder(source) if Path(source).is_dir() else None)
            if self.run is None and ":" not in self.name:
                raise UserError(
                    f"{self.name!r} is not a bot{suggest(source, [*bots(), *agents()])}, a run "
                    f"folder, a replay or module:Class; the bots are {', '.join(bots())}, "
                    f"and the shipped agents are {', '.join(agents())}"
                )

    @property
    def privileged(self) -> bool:
        """Whether it reads `ground_truth` or was trained on it, which every report must say."""
        policy = bots()[self.name.lower()] if self.is_bot else self.source
        return getattr(self.run or policy, "privileged", False) is True

    def task(
        self,
        env: str | None = None,
        obs_type: str | None = None,
        options: Mapping[str, Any] | None = None,
        env_args: Mapping[str, Any] | None = None,
    ) -> Task:
        """What is asked, laid over a run's own task and its curriculum's target."""
        note_named({"env": env, "env_args": env_args})
        options = plain({} if options is None else options)
        own = _scored_task(self.run, "difficulty" in options) if self.run else Task("Hero-v0")
        # A new id presets afresh, and nothing is held back of other songs.
        inherited = dict(own.options)
        for name in (env and id_presets(env)) or ():
            inherited.pop(name, None)
        if "song" in options and options["song"] != own.named.get("song"):
            inherited.pop("song_split", None)
        if "visual_level" in options:  # or a run's own look would beat it
            inherited.pop("visuals", None)
        own_args = dict(own.env_args)
        if env and not is_duel_id(env):
            own_args.pop("opponents", None)
        task = Task(
            env or own.env,
            obs_type or own.obs_type,
            inherited | options,
            own_args | dict(env_args or {}),
        )
        if self.is_bot and task.is_ours:
            return dataclasses.replace(task, obs_type=task.obs_type or "vector")  # the fastest
        return task

    def has_seen(self, task: Task) -> bool:
        """Whether it was trained on any of the task's songs."""
        if not (self.run and task.is_ours and task.named.keys() & {"song", "song_seed"}):
            return False
        config = self.run.config()
        stages: list[dict[str, Any]] = [{}, *(config.curriculum_args.get("stages") or [])]
        played = _songs(task.named)
        return any(played & _songs(config.training_task.named | stage) for stage in stages)

    def policy(self, games: Games, seed: int, seated: bool = False) -> Policy:
        """`seated` is for one side of a duel, whose state must hold a run's."""
        source = self.source
        games.envs.action_space.seed(seed)
        if self.run is not None:
            from endless_hero.train.players.trained import RunPolicy, SeatedRunPolicy

            what, kind = ("opponent", SeatedRunPolicy) if seated else ("player", RunPolicy)
            return plugins.build(what, "run", {"run": kind}, self.run, games, seed, **self.args)
        if isinstance(source, str):
            return plugins.build("player", source, bots(), games.envs, **self.args)
        return source(games.envs, **self.args) if isinstance(source, type) else source  # type: ignore[return-value]


def _scored_task(run: RunFolder, at_other_difficulty: bool) -> Task:
    config, target = run.config(), run.record()["target"]
    if at_other_difficulty and config.task.is_ours and not config.target:
        # A curriculum's last task may only spell out what its difficulty implies.
        named = config.task.named | target
        usual = hardest_game({name: own for name, own in named.items() if name not in IMPLIED})
        implied = [(name, getattr(usual, name)) for name in IMPLIED]
        target = {name: own for name, own in target.items() if (name, own) not in implied}
    return config.task.with_options(target).unseen()


def _songs(named: Mapping[str, Any]) -> set[Any]:
    """Their files or seeds. There are none if they are drawn afresh, or are gone."""
    from endless_hero.simulation.episode_plans import make_plan

    try:
        with warnings.catch_warnings(action="ignore"):  # the games have given them
            plan = make_plan({}, {name: own for name, own in named.items() if name in OPTIONS})
    except UserError:
        return set()
    files = {pick.song.path for picks in plan.songs for pick in picks}
    return files or set(plan.song_seeds if "song_seed" in named else ())
