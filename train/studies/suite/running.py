"""The suite from start to end: checking the core, running the climbs that are left, reporting."""

import dataclasses
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from endless_hero.checks import Choice, Table, Text, UserError, check
from endless_hero.options import OBS_TYPES
from endless_hero.suite import protocol, results
from endless_hero.suite.skills import find_skills
from endless_hero.train.config import check_settings
from endless_hero.train.jobs.runner import Runner
from endless_hero.train.jobs.trial_folder import TrialFolder
from endless_hero.train.jobs.trials import Trial
from endless_hero.train.studies.checking import check_trials
from endless_hero.train.studies.suite.recipe import make_entry, make_trial
from endless_hero.train.studies.suite.reporting import report_suites

LONGEST_FOLDER_NAME = 60


def run_suite(
    model: str | Callable[..., Any] = "gru",
    model_args: Mapping[str, Any] | None = None,
    *,
    tier: str = "quick",
    skills: Sequence[str] | None = None,
    seeds: Sequence[int] | None = None,
    obs_type: str = "vector",
    curriculum: str | Callable[..., Any] | None = None,
    name: str | None = None,
    directory: str | Path | None = None,
    workers: int | None = None,
    ray: str | None = None,
    device: str = "cpu",
    wandb: str | None = None,
    wandb_project: str | None = None,
    allow_faulty_core: bool = False,
) -> dict[str, Any]:
    """Run `memory-v1` for a core, or what `directory` still lacks of it, and write the report.

    A core that fails `check_core` is marked. One that leaks needs `allow_faulty_core`.
    Workers are spawned, so a script must call this under `if __name__ == "__main__"`.
    """
    if hasattr(model, "initial_state") and not isinstance(model, type):
        raise UserError("each seed needs a new core, so give its class, not an object")
    named = check_settings({"model": model, "curriculum": curriculum})
    entry = make_entry(
        check("model", named.get("model"), Text()),
        check("model_args", model_args or {}, Table()),
        check("tier", tier, Choice(tuple(protocol.TIERS))),
        check("obs_type", obs_type, OBS_TYPES),
        named.get("curriculum"),
        name,
    )
    chosen = find_skills(skills)
    seeds = protocol.check_seeds(protocol.TIERS[entry.tier].seeds if seeds is None else seeds)
    where = check_settings({"device": device, "wandb": wandb, "wandb_project": wandb_project})
    # A study that is stopped early then has whole seeds, and the short twins fill the last gaps.
    trials = [make_trial(entry, skill, seed, False, where) for seed in seeds for skill in chosen]
    trials += [make_trial(entry, skill, seeds[0], True, where) for skill in chosen]
    _, fault = check_trials(trials[:1], ray is not None, allow_faulty_core)
    if fault:
        trials = [dataclasses.replace(t, label=t.label | {"core_fault": fault}) for t in trials]

    label = re.sub(r"[^\w=-]+", "-", entry.name)[:LONGEST_FOLDER_NAME] + f"-{entry.tier}"
    folder = TrialFolder(directory or Path("suites", label))
    with Runner(workers, ray) as runner:
        results.open_folder(folder.path)
        with folder.claimed():
            runner.run(trials, folder, f"{protocol.NAME}-{label}")
    return _outcome(entry, trials, folder)


def _outcome(entry: results.Entry, trials: Sequence[Trial], folder: TrialFolder) -> dict[str, Any]:
    """The runs that were asked for. The report has all that the folder holds."""
    asked = results.Entrant(entry)
    for trial in trials:
        if "core_fault" in trial.label:  # it may have run before the check could find this
            folder.write_result(trial, folder.result(trial.id))
        asked.add_stored(trial.id, folder.result(trial.id))
    return report_suites([folder.path]) | asked.summary() | {"directory": str(folder.path)}
