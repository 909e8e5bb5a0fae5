"""The suite from start to end: checking the core, running the climbs that are left, reporting."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from endless_hero.checks import Choice, Table, Text, check
from endless_hero.options import OBS_TYPES
from endless_hero.suite import protocol, results
from endless_hero.suite.skills import find_skills
from endless_hero.train.config import check_settings
from endless_hero.train.jobs.runner import Runner
from endless_hero.train.jobs.trial_folder import TrialFolder
from endless_hero.train.jobs.trials import Trial, check_trial
from endless_hero.train.studies.suite.recipe import make_entry, make_trial
from endless_hero.train.studies.suite.reporting import report_suites

LONGEST_FOLDER_NAME = 60


def run_suite(
    model: str = "gru",
    model_args: Mapping[str, Any] | None = None,
    *,
    tier: str = "quick",
    skills: Sequence[str] | None = None,
    seeds: Sequence[int] | None = None,
    obs_type: str = "vector",
    curriculum: str | None = None,
    name: str | None = None,
    directory: str | Path | None = None,
    workers: int | None = None,
    ray: str | None = None,
    device: str = "cpu",
    wandb: str | None = None,
    wandb_project: str | None = None,
) -> dict[str, Any]:
    """Run `memory-v1` for a core, or what `directory` still lacks of it, and write the report.

    Workers are spawned, so a script must call this under `if __name__ == "__main__"`.
    """
    entry = make_entry(
        check("model", model, Text()),
        check("model_args", model_args or {}, Table()),
        check("tier", tier, Choice(tuple(protocol.TIERS))),
        check("obs_type", obs_type, OBS_TYPES),
        curriculum,
        name,
    )
    chosen = find_skills(skills)
    seeds = protocol.check_seeds(protocol.TIERS[entry.tier].seeds if seeds is None else seeds)
    where = check_settings({"device": device, "wandb": wandb, "wandb_project": wandb_project})
    # A study that is stopped early then has whole seeds, and the short twins fill the last gaps.
    trials = [make_trial(entry, skill, seed, False, where) for seed in seeds for skill in chosen]
    trials += [make_trial(entry, skill, seeds[0], True, where) for skill in chosen]
    _check(trials[0], on_ray=ray is not None)

    label = re.sub(r"[^\w=-]+", "-", entry.name)[:LONGEST_FOLDER_NAME] + f"-{entry.tier}"
    folder = TrialFolder(directory or Path("suites", label))
    with Runner(workers, ray) as runner:
        results.open_folder(folder.path)
        with folder.claimed():
            runner.run(trials, folder, f"{protocol.NAME}-{label}")
    return _outcome(entry, trials, folder)


def _check(trial: Trial, on_ray: bool) -> None:
    from endless_hero.train.config import make_config
    from endless_hero.train.hardware.devices import choose_device
    from endless_hero.train.runs.core_warning import warn_of_a_faulty_core

    check_trial(trial)
    if not on_ray:
        choose_device(trial.device)
    warn_of_a_faulty_core(make_config(trial.settings))  # a trial's own warnings are not shown


def _outcome(entry: results.Entry, trials: Sequence[Trial], folder: TrialFolder) -> dict[str, Any]:
    """The runs that were asked for. The report has all that the folder holds."""
    asked, failures = results.Entrant(entry), []
    for trial in trials:
        result = folder.result(trial.id)
        if "figures" in result:
            asked.add(result["skill"], result["seed"], result["figures"])
        else:
            failures.append({"id": trial.id, "error": result["error"]})
    report = report_suites([folder.path]) if asked.climbs else {"entrants": [], "files": []}
    return report | asked.summary() | {"failures": failures, "directory": str(folder.path)}
