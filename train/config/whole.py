"""A whole config from some settings. It names every default, so that a stored run never changes."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from endless_hero.checks import Table, UserError, check, settings_of
from endless_hero.curricula.routes import plan_route
from endless_hero.envs.registry import id_presets
from endless_hero.options import check_options
from endless_hero.train import plugins
from endless_hero.train.config.defaults import env_defaults
from endless_hero.train.config.parts import cores, curricula, learners
from endless_hero.train.config.recipes import apply_recipe
from endless_hero.train.games import Task
from endless_hero.train.settings import TrainConfig


def make_config(checked: Mapping[str, Any]) -> TrainConfig:
    if checked.get("recipe"):
        checked = apply_recipe(checked)
    settings = {name: own["default"] for name, own in settings_of(TrainConfig).items()}
    learner = learners()[checked.get("algo", settings["algo"])]
    settings |= {**env_defaults(checked.get("env", settings["env"])), **learner.defaults, **checked}
    if id_presets(settings["env"]) is not None:
        for name in ("options", "training_options"):
            settings[name] = check_options(settings[name])
    for part, built_in, given_by_us in ("model", cores(), 1), ("curriculum", curricula(), 0):
        defaults = plugins.default_arguments(part, settings[part], built_in, given_by_us)
        settings[f"{part}_args"] = defaults | settings[f"{part}_args"]
    if settings["curriculum"].lower() == "linear":
        settings["curriculum_args"].setdefault("steps", max(1, settings["steps"] // 2))
    if settings["curriculum"].lower() == "paced":
        settings |= _aim_paced(settings)
    settings["algo_args"] = learner.whole_arguments(settings)
    # Stored as JSON, so a config must be the same after a round trip.
    try:
        return TrainConfig(**json.loads(json.dumps(settings, default=_as_json)))
    except TypeError as error:
        raise UserError(f"settings must be numbers, text, lists or tables: {error}") from None


def _aim_paced(settings: Mapping[str, Any]) -> dict[str, Any]:
    """It heads for the run's target. A fixed option that it would ease becomes part of that."""
    arguments, options = settings["curriculum_args"], settings["options"]
    target = check("target", arguments["target"] or {}, Table()) or settings["target"]
    task = Task(settings["env"], None, options | target, settings["env_args"])
    eased: dict[str, Any] = {}
    if task.is_ours and arguments["ranges"] is None and arguments["stages"] is None:
        eased = {name: options[name] for name in plan_route(task.named).rungs[0] if name in options}
    target = eased | target
    return {
        "options": {name: value for name, value in options.items() if name not in target},
        "target": eased | settings["target"] if settings["target"] else {},
        "curriculum_args": arguments | {"target": target},
    }


def _as_json(value: Any) -> Any:
    """A path, or a loaded song, is stored as where it is."""
    path = getattr(value, "path", value)
    if not isinstance(path, Path):
        raise TypeError(f"one is a {type(value).__name__}")
    return str(path)
