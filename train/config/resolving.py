"""From what was asked to a run's whole config, and from that to a file."""

import dataclasses
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomli_w

from endless_hero.checks import UserError
from endless_hero.envs.registry import id_presets
from endless_hero.options import check_options
from endless_hero.train.config.layers import lay_over, ruled_out
from endless_hero.train.config.recipe import recipe
from endless_hero.train.config.sources import CONFIG_FORMAT, with_preset
from endless_hero.train.settings import TrainConfig


def make_config(checked: Mapping[str, Any]) -> TrainConfig:
    """The recipe, with these settings over it. One that the run would not use is refused."""
    asked = with_preset(checked)
    defaults = recipe(asked)
    settings = dataclasses.asdict(TrainConfig()) | lay_over(defaults, asked)
    for name, reason in ruled_out(settings).items():
        if asked.get(name, {}) != {}:
            raise UserError(f"{name} would have no effect: {reason}")
    for name, reason in _idle(settings).items():
        if settings[name] != defaults[name]:
            raise UserError(f"{name} would have no effect: {reason}")
    return as_stored(settings)


def _idle(settings: Mapping[str, Any]) -> dict[str, str]:
    """The settings that do nothing at the others' values."""
    obs_type = settings["obs_type"] or settings["env_args"].get("obs_type")
    cases = {
        "encoder": (obs_type == "vector", "it is for pictures, and obs_type is vector"),
        "gae_lambda": (settings["gamma"] == 0, "gamma is 0"),
        "stop_figure": (settings["stop_at"] is None, "there is no stop_at"),
    }
    return {name: reason for name, (is_idle, reason) in cases.items() if is_idle}


def as_stored(settings: Mapping[str, Any]) -> TrainConfig:
    """A config is kept as JSON, so it must be the same after a round trip."""
    settings = dataclasses.asdict(TrainConfig()) | dict(settings)
    if id_presets(settings["env"]) is not None:
        for name in ("options", "training_options"):
            settings[name] = check_options(settings[name])
    try:
        return TrainConfig(**json.loads(json.dumps(settings, default=_as_json)))
    except TypeError as error:
        raise UserError(f"settings must be numbers, text, lists or tables: {error}") from None


def _as_json(value: Any) -> Any:
    """A path, or a loaded song, is stored as where it is."""
    path = getattr(value, "path", value)
    if not isinstance(path, Path):
        raise TypeError(f"one is a {type(value).__name__}")
    return str(path)


def used_settings(config: TrainConfig) -> dict[str, Any]:
    """All that the run uses, as a file holds it. They give the same config again."""
    settings = dataclasses.asdict(config)
    unused = ruled_out(settings)
    used = {
        name: dict(sorted(value.items())) if isinstance(value, dict) else value
        for name, value in settings.items()
        if name not in unused
    }
    return CONFIG_FORMAT.stamp(_without_unset(used))


def _without_unset(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _without_unset(inner) for name, inner in value.items() if inner is not None}
    return list(map(_without_unset, value)) if isinstance(value, list) else value


def as_toml(settings: Mapping[str, Any]) -> str:
    try:
        return tomli_w.dumps(settings)
    except TypeError:
        raise UserError("TOML cannot hold a list with an unset value: use --json") from None
