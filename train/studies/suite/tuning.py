"""Equal tuning: the candidates that an entrant gets, and the choice among them.

The suites' names pin the default candidates.
"""

import dataclasses
import itertools
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

from endless_hero.checks import Table, UserError, check, check_name, plain
from endless_hero.suite.results import Entrant, Entry
from endless_hero.suite.suites import CURRICULA
from endless_hero.train.config import check_settings
from endless_hero.train.studies.suite.recipe import LEARNER, Settings
from endless_hero.train.studies.sweeps.axes import as_settings

RATE_FACTORS = 1, 0.5, 2, 0.25  # the last gives way to a longer memory, in a core that has one
LONGER = {"window": 2, "cells": 2, "horizon": 4}
# Each teacher also runs with its own defaults.
TEACHER_CANDIDATES: dict[str, list[Settings]] = {
    "ladder": [{"promote_at": 0.75}, {"promote_at": 0.75, "stall_episodes": 500}],
    "linear": [{"steps": 51_200}, {"steps": 204_800}],
    "adr": [{"widen_at": 0.7, "narrow_at": 0.4}, {"widen_at": 0.6, "window": 16}],
    "progress": [{"success_at": 0.8}, {"success_at": 0.8, "explore_share": 0.3}],
    "learnability": [{"success_at": 0.8}, {"success_at": 0.8, "top_share": 0.25}],
    "plr": [{"temperature": 0.3}, {"temperature": 1.0}],
    "paced": [{"patience_steps": 6_000}, {"patience_steps": 6_000, "pass_at": 0.8}],
    "alp-gmm": [{"metric": "success"}, {"metric": "return"}],
    "direct": [{"share": 0.5}, {"share": 1.0}],
    "hand-written": [{"promote_at": 0.6}, {"promote_at": 0.8}],
}
_PART_ARGUMENTS = ("model_args", "algo_args", "curriculum_args")
_FIXED = ("gamma", "encoder")  # a change of these is another task


def default_candidates(entry: Entry, asked: Mapping[str, Any]) -> list[Settings]:
    """They leave alone any argument that the user has named."""
    if entry.suite is CURRICULA:
        named = asked.get("curriculum_args", {})
        listed = [{}, *TEACHER_CANDIDATES.get(entry.settings["curriculum"], [])]
        return [{key: own[key] for key in own if key not in named} for own in listed]
    rate, arguments = entry.settings["learning_rate"], entry.settings["model_args"]
    candidates: list[Settings] = [{"learning_rate": rate * factor} for factor in RATE_FACTORS]
    for name, factor in LONGER.items():
        if type(arguments.get(name)) is int and name not in asked.get("model_args", {}):
            candidates[-1] = {"learning_rate": rate, "model_args": {name: factor * arguments[name]}}
    return candidates


def check_candidates(entry: Entry, candidates: Any, asked: Mapping[str, Any]) -> list[Settings]:
    """Without repeats. None may change an argument that the entrant is named for."""
    most = entry.suite.most_candidates
    if not isinstance(candidates, list | tuple) or not 0 < len(candidates) <= most:
        raise UserError(f"{entry.suite.name} gives each entrant a list of 1 to {most} candidates")
    checked = [check("a candidate", plain(own), Table()) for own in candidates]
    if entry.suite is not CURRICULA:
        checked = [as_settings({str(name): own[name] for name in own}) for own in checked]
        free = [name for name in entry.settings if name in LEARNER and name not in _FIXED]
        inner = [f"{part}.{name}" for part in _PART_ARGUMENTS for name in entry.settings[part]]
        for name in (name for own in checked for name in own):
            check_name("setting of a candidate", name, [*free, *_PART_ARGUMENTS, *inner])
        checked = list(map(check_settings, checked))
    for candidate, part in itertools.product(checked, asked.keys() & _PART_ARGUMENTS):
        for name, value in asked[part].items():
            if with_candidate(entry, candidate).settings[part][name] != value:
                raise UserError(f"{part} fixes {name} at {value}, so no candidate may change it")
    return [own for number, own in enumerate(checked) if own not in checked[:number]]


def with_candidate(entry: Entry, candidate: Settings) -> Entry:
    """A teacher's candidate holds its arguments, and any other holds settings of the trainer."""
    changes = {"curriculum_args": candidate} if entry.suite is CURRICULA else candidate
    settings = dict(entry.settings)
    for name, value in changes.items():
        settings[name] = settings[name] | value if name in _PART_ARGUMENTS else value
    return dataclasses.replace(entry, settings=settings)


def compare_candidates(candidates: Sequence[Settings], tried: Sequence[Entrant]) -> list[Settings]:
    """The best score is chosen. Of equals, the one that got there soonest, and then the first."""
    ranks = [(round(own.score_on(own.climbs) or 0, 6), _area(own)) for own in tried]
    return [
        {"settings": settings, "score": rank[0], "failed": len(entrant.failures)}
        | {"chosen": number == ranks.index(max(ranks))}
        for number, (settings, entrant, rank) in enumerate(
            zip(candidates, tried, ranks, strict=True)
        )
    ]


def _area(entrant: Entrant) -> float:
    runs = [run for name in entrant.climbs for run in entrant.runs(name)]
    if entrant.entry.suite is CURRICULA:
        return fmean(run["area"] for run in runs)
    return sum(run["steps"] - step for run in runs for step, _ in run["passes"])
