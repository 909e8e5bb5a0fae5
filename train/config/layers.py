"""Checking some settings, and laying one set of them over another."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from endless_hero.checks import check, check_name
from endless_hero.train import plugins
from endless_hero.train.config.objects import with_objects_named
from endless_hero.train.config.parts import cores, curricula, find_learner, learners
from endless_hero.train.settings import SETTINGS

_PARTS = {"algo": learners, "model": cores, "curriculum": curricula}
_TASKS = ("stages", "ranges")
_READ_AT_EVALUATIONS = ("stop_at", "stop_figure", "interim_tasks")


def check_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    for name in settings:
        check_name("setting", name, SETTINGS)
    given = {
        name: str(value) if isinstance(value, Path) else value
        for name, value in with_objects_named(settings).items()
        if value is not None
    }
    return {name: check(name, value, SETTINGS[name]["kind"]) for name, value in given.items()}


def ruled_out(settings: Mapping[str, Any]) -> dict[str, str]:
    """The settings that these ones leave with no use, each with the reason."""
    reasons: dict[str, str] = {}
    if algo := settings.get("algo"):
        reasons |= dict.fromkeys(find_learner(algo).unused, f"{algo} does not use it")
    if settings.get("interim_episodes") == 0:
        reasons |= dict.fromkeys(_READ_AT_EVALUATIONS, "interim_episodes=0 turns evaluations off")
    if settings.get("epoch_episodes"):
        reasons["interim_steps"] = "epoch_episodes takes its place"
    return reasons


def lay_over(base: Mapping[str, Any], settings: Mapping[str, Any]) -> dict[str, Any]:
    """Tables merge key by key. What the base says of a part that is replaced goes with that part.

    A new curriculum keeps the old one's tasks, if it can take them and is given none.
    """
    unused = ruled_out(settings)
    merged = {name: value for name, value in base.items() if name not in unused}
    for part in _PARTS.keys() & settings.keys():
        if arguments := base.get(f"{part}_args"):
            merged[f"{part}_args"] = _carried_over(part, base.get(part), settings[part], arguments)
    if "curriculum_args" in merged and settings.get("curriculum_args", {}).keys() & _TASKS:
        merged["curriculum_args"] = {
            name: value
            for name, value in merged["curriculum_args"].items()
            if name not in _TASKS or value is None
        }
    for name, value in settings.items():
        merged[name] = {**merged.get(name, {}), **value} if isinstance(value, dict) else value
    if settings.get("training_options") == {}:
        merged["training_options"] = {}
    return merged


def _carried_over(
    part: str, before: str | None, after: str, arguments: Mapping[str, Any]
) -> dict[str, Any]:
    if before is not None and before.lower() == after.lower():
        return dict(arguments)
    takes = plugins.argument_names(part, after, _PARTS[part]())
    # Arguments that came with no name were meant for the default, which this may well be.
    if (before is None or part == "algo") and arguments.keys() <= set(takes):
        return dict(arguments)
    return {name: arguments[name] for name in _TASKS if name in arguments and name in takes}
