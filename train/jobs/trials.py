"""One trial of a study: checking it, and running it in a folder."""

import dataclasses
import functools
import hashlib
import json
import os
import traceback
from collections.abc import Mapping
from contextlib import closing, redirect_stderr
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from endless_hero.checks import Kind, Table, Text, UserError, Whole
from endless_hero.curricula.mix import describe_options
from endless_hero.options import OBS_TYPES
from endless_hero.train.config.resolving import as_stored
from endless_hero.train.figures import episode_figures, meaningful_means
from endless_hero.train.folders.own_code import holding, unpack
from endless_hero.train.folders.run_folder import RunFolder
from endless_hero.train.games import Task, make_games, sample_final_info
from endless_hero.train.players.evaluation import evaluate
from endless_hero.train.players.player import Player
from endless_hero.train.runs.tracking import as_one_of_many_runs, track, wandb_mode
from endless_hero.train.settings import SETTINGS, TrainConfig

_WANDB = ("wandb", "wandb_project", "wandb_group")
EVAL_SETTINGS: dict[str, Kind] = {
    "player": Text(),
    "env": Text(),
    "obs_type": OBS_TYPES,
    "options": Table(),
    "env_args": Table(),
    "player_args": Table(),
    "episodes": Whole(1, 1_000_000),
    "cap": Whole(1, 10**12),
    **{name: SETTINGS[name]["kind"] for name in ("seed", *_WANDB)},
}


@dataclass(frozen=True)
class Trial:
    kind: str
    point: dict[str, Any]
    """Its arm and its place on each axis."""
    settings: dict[str, Any]
    name: str | None = None
    """Its id, if the study names its trials itself."""
    label: dict[str, Any] = dataclasses.field(default_factory=dict)
    """Stored with its result, so that the result can be read without the study's plan."""
    asked: dict[str, Any] | None = None
    """What the study named, if `settings` are instead a whole config: see `old_defaults`."""
    code: bytes | None = None
    """The user's own, packed for a worker."""

    @functools.cached_property
    def id(self) -> str:
        """Follows from what it does, so that it is known again in a sweep that has grown."""
        if self.name:
            return self.name
        doing = {name: value for name, value in self.settings.items() if name not in _WANDB}
        try:
            text = json.dumps([self.kind, doing], sort_keys=True)
        except TypeError as error:
            raise UserError(f"settings must be numbers, text, lists or tables: {error}") from None
        return hashlib.sha256(text.encode()).hexdigest()[:12]

    def __str__(self) -> str:
        return describe_options({**self.point, "seed": self.settings["seed"]})

    def with_settings(self, **settings: Any) -> "Trial":
        """The same trial, as it is to be run somewhere."""
        return dataclasses.replace(self, settings=self.settings | settings, name=self.id)

    @property
    def device(self) -> str:
        if self.kind != "eval":
            return self.settings.get("device", SETTINGS["device"]["default"])
        return self.settings.get("player_args", {}).get("device", "cpu")

    def config(self) -> TrainConfig:
        from endless_hero.train.runs.warm_start import new_config

        return new_config(self.settings) if self.asked is None else as_stored(self.settings)

    def on(self, device: str) -> "Trial":
        if device == self.device:
            return self
        if self.kind != "eval":
            return self.with_settings(device=device)
        return self.with_settings(player_args=self.settings["player_args"] | {"device": device})


def check_trial(trial: Trial) -> Task:
    """Build all that the trial would, so that its mistakes show before anything runs."""
    trial = trial.on("cpu")  # or this process would hold on to a GPU
    settings = trial.settings
    wandb_mode(settings.get("wandb"))
    if trial.kind == "eval":
        from endless_hero.train.players.entrants import policy_for

        if "player" not in settings:
            raise UserError("player is missing: name a bot, a run folder or module:Class")
        player = Player(settings["player"], settings.get("player_args"))
        task = player.task(*map(settings.get, ("env", "obs_type", "options", "env_args")))
        games = make_games(task, 1)
        with closing(games.envs):
            games.begin(np.ones(1, bool), seed=0)
            policy_for(player, games, 0)
        return task

    from endless_hero.train.hardware.ranks import Ranks
    from endless_hero.train.runs.assembling import open_trainer
    from endless_hero.train.runs.warm_start import WarmStart

    config = trial.config()
    with open_trainer(config, Ranks(), WarmStart.read(config)):
        return config.task


def figure_names(task: Task) -> list[str] | None:
    """What an evaluation will report, if the env is one of ours and so that is known."""
    if not task.is_ours:
        return None
    return list(episode_figures(sample_final_info(task), 0, 1))


def run_trial(trial: Trial, path: Path) -> dict[str, Any]:
    """The trial's result, or its `error`. A run that was cut short in `path` goes on from there."""
    path.mkdir(parents=True, exist_ok=True)
    try:
        with (
            Path(os.devnull).open("w", encoding="utf-8") as nowhere,
            redirect_stderr(nowhere),
            as_one_of_many_runs(),
            holding(unpack(trial.code) if trial.code else {}),
        ):
            return _evaluate(trial.settings, path) if trial.kind == "eval" else _train(trial, path)
    except (Exception, SystemExit) as error:  # a user's own code can raise anything
        cause = str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"
        return {"error": cause, "traceback": traceback.format_exc()}


def _train(trial: Trial, path: Path) -> dict[str, Any]:
    from endless_hero.train.jobs.climbs import ClimbResult
    from endless_hero.train.runs.session import run_training

    callbacks = [ClimbResult()] if trial.kind == "climb" else []
    # The study has set aside the work of any other code.
    how = {"auto_resume": True, "code_changed": True, "is_whole": trial.asked is not None}
    # A suite's report draws all its runs, and a plot of each would take a tenth of their time.
    run_training(trial.settings, path, callbacks, videos=False, plots=trial.kind != "climb", **how)
    return {"figures": callbacks[0].figures} if callbacks else result_of_run(RunFolder(path))


def result_of_run(run: RunFolder) -> dict[str, Any]:
    summary, prefix = run.summary(), "eval/target/"
    curve = [
        {"step": row["step"]}
        | {key.removeprefix(prefix): row[key] for key in row if key.startswith(prefix)}
        for row in run.metrics()
        if f"{prefix}return" in row
    ]
    final = summary["evaluation"].get(summary["target"], {})
    return _scored(final | {"privileged": summary["privileged"]}, curve, run)


def _scored(
    evaluation: Mapping[str, Any], curve: list[dict[str, float]], run: RunFolder | None
) -> dict[str, Any]:
    return {
        "figures": evaluation.get("means", {}),
        "task": {key: evaluation[key] for key in ("env", "options") if key in evaluation},
        "curve": curve,
        "privileged": evaluation["privileged"],
        "core_fault": run and run.core_fault,
        "seen": evaluation.get("seen", False),
    }


def _evaluate(settings: Mapping[str, Any], path: Path) -> dict[str, Any]:
    with track(settings, path) as tracker:
        result = evaluate(**{name: value for name, value in settings.items() if name not in _WANDB})
        means = meaningful_means(result)
        tracker.log({"step": 0} | {f"eval/target/{key}": own for key, own in means.items()})
    return _scored(result, [], Player(settings["player"]).run)
