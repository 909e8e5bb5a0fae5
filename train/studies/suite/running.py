"""A suite from start to end: checking the entrant, tuning it, running what is left, reporting."""

import dataclasses
import functools
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from endless_hero.checks import UserError, check
from endless_hero.curricula.checking import Unsound, check_scheduler
from endless_hero.options import OBS_TYPES
from endless_hero.suite import protocol, results
from endless_hero.suite.results import Entrant, Entry
from endless_hero.suite.skills import REWARDS
from endless_hero.suite.suites import CURRICULA, MEMORY, MEMORY_V1
from endless_hero.train.config import check_settings
from endless_hero.train.errors import TrainingFailed
from endless_hero.train.folders.trust import note_named
from endless_hero.train.jobs.climbs import TEACHERS, make_teacher
from endless_hero.train.jobs.runner import Runner
from endless_hero.train.jobs.trial_folder import TrialFolder
from endless_hero.train.jobs.trials import Trial
from endless_hero.train.studies.checking import check_trials
from endless_hero.train.studies.suite import tuning
from endless_hero.train.studies.suite.recipe import core_entry, make_trial, teacher_entry
from endless_hero.train.studies.suite.reporting import report_suites

LONGEST_FOLDER_NAME = 60
Part = str | Callable[..., Any] | None
Arguments = Mapping[str, Any] | None


def run_suite(
    model: Part = None,
    model_args: Arguments = None,
    *,
    algo: Part = None,
    algo_args: Arguments = None,
    curriculum: Part = None,
    curriculum_args: Arguments = None,
    candidates: Sequence[Mapping[str, Any]] | None = None,
    tier: str = "quick",
    skills: Sequence[str] | None = None,
    challenges: Sequence[str] | None = None,
    seeds: Sequence[int] | None = None,
    rewards: str | None = None,
    obs_type: str | None = None,
    name: str | None = None,
    directory: str | Path | None = None,
    workers: int | None = None,
    ray: str | None = None,
    device: str = "cpu",
    wandb: str | None = None,
    wandb_project: str | None = None,
    allow_faulty_core: bool = False,
) -> dict[str, Any]:
    """Tune an entrant, run it, and write the report. What `directory` already holds is kept.

    A `curriculum` alone enters `curricula-v1`. All else enters `memory-v2`, by default as a GRU
    under PPO. A core that fails `check_core` is marked, and one that leaks needs
    `allow_faulty_core`. Workers are spawned, so a script must call this under
    `if __name__ == "__main__"`.
    """
    for part, mark in (model, "initial_state"), (algo, "update"), (curriculum, "propose"):
        if hasattr(part, mark) and not isinstance(part, type):
            raise UserError(f"each run needs a new {type(part).__name__}, so give its class")
    parts = {"model": model, "algo": algo, "curriculum": curriculum, "model_args": model_args}
    asked = check_settings(parts | {"algo_args": algo_args, "curriculum_args": curriculum_args})
    of_memory = model, model_args or None, algo, algo_args or None, skills, rewards, obs_type
    if curriculum is None and (challenges is not None or curriculum_args):
        raise UserError("challenges and a curriculum's arguments need a curriculum")
    if curriculum is not None and all(own is None for own in of_memory):
        entry = teacher_entry(asked, CURRICULA.check_tier(tier), name)
    elif challenges is not None:
        raise UserError(
            f"{CURRICULA.name} fixes the student, so challenges go with no model, algo, skills, "
            "rewards or obs_type"
        )
    else:
        obs_type = check("obs_type", "vector" if obs_type is None else obs_type, OBS_TYPES)
        rewards = check("rewards", "now" if rewards is None else rewards, REWARDS)
        entry = core_entry(asked, MEMORY.check_tier(tier), obs_type, rewards, name)
    tasks = entry.suite.choose(challenges if entry.suite is CURRICULA else skills)
    seeds = protocol.check_seeds(entry.suite.tiers[entry.tier].seeds if seeds is None else seeds)
    if protocol.TUNING_SEED in seeds:
        raise UserError(f"the seed {protocol.TUNING_SEED} is kept for tuning")
    where = check_settings({"device": device, "wandb": wandb, "wandb_project": wandb_project})

    def trials_of(entry: Entry) -> list[Trial]:
        # A study that is stopped early then has whole seeds, and the short twins fill the gaps.
        trials = [make_trial(entry, task, seed, False, where) for seed in seeds for task in tasks]
        twins = [] if entry.suite is CURRICULA else tasks
        return trials + [make_trial(entry, task, seeds[0], True, where) for task in twins]

    label = re.sub(r"[^\w=-]+", "-", entry.name)[:LONGEST_FOLDER_NAME]
    label += "-late" * (entry.rewards == "late") + f"-{entry.tier}"
    folder = TrialFolder(directory or Path("suites", label))
    if candidates is None and (begun := _begun_as_v1(entry, folder, trials_of)):
        entry, candidates = begun, [{}]
    else:
        given = tuning.default_candidates(entry, asked) if candidates is None else candidates
        candidates = tuning.check_candidates(entry, given, asked)
    entries = [tuning.with_candidate(entry, own) for own in candidates]
    faults = [_fault(trials_of(own)[0], own, ray is not None, allow_faulty_core) for own in entries]

    with Runner(workers, ray) as runner:
        results.open_folder(folder.path, entry.suite)
        with folder.claimed():
            run = functools.partial(runner.run, group=f"{entry.suite.name}-{label}")
            tried = _tune(entries, candidates, run, TrialFolder(folder.path / "tuning"), where)
            chosen = next((number for number, own in enumerate(tried) if own["chosen"]), 0)
            trials = trials_of(entries[chosen])
            earlier = (own for trial in trials for own in folder.result(trial.id).get("tuning", ()))
            tried = results.merge_candidates([*earlier, *tried])
            notes = {"tuning": tried, entry.suite.fault_key: faults[chosen]}
            trials = [dataclasses.replace(own, label=own.label | notes) for own in trials]
            run(trials, folder)
            for trial in trials:  # it may have run before a fault was found or a candidate tried
                if any(notes.values()) and not notes.items() <= folder.result(trial.id).items():
                    folder.write_result(trial, folder.result(trial.id) | notes)
    # These are the runs that were asked for. The report has all that the folder holds.
    summary = _gathered(entries[chosen], trials, folder).summary()
    return report_suites([folder.path]) | summary | {"directory": str(folder.path)}


def _begun_as_v1(
    entry: Entry, folder: TrialFolder, trials_of: Callable[[Entry], list[Trial]]
) -> Entry | None:
    """A migration: a suite that release 0.2.0 left unfinished ends with the settings it stored."""
    if not results.is_suite_folder(folder.path) or results.suite_of(folder.path) is not MEMORY_V1:
        return None

    def identity(own: Entry) -> list[Any]:
        parts = map(own.settings.get, ("model", "algo", "curriculum"))
        return [own.name, own.tier, own.obs_type, own.rewards, *parts]

    for old in (entrant.entry for entrant in results.read_entrants([folder.path])):
        asked_for = trials_of(old) if identity(old) == identity(entry) else []
        if any("figures" not in folder.result(trial.id) for trial in asked_for):
            print(f"{folder.path} began as {MEMORY_V1.name}, and ends so", file=sys.stderr)
            return old
    return None


def _fault(trial: Trial, entry: Entry, on_ray: bool, allow_faulty_core: bool) -> str | None:
    """Refuses what cannot run. Returns any fault with which the entrant is to be marked."""
    note_named(trial.settings)
    teacher, fault = entry.settings["curriculum"], None
    if entry.suite is CURRICULA and teacher not in TEACHERS:
        first = entry.suite.choose(None)[0]
        arguments = entry.settings["curriculum_args"]
        try:
            count, offered = len(first.tasks), {"steps": first.steps}
            check_scheduler(lambda: make_teacher(teacher, "task", count, offered, **arguments))
        except Unsound as unsound:
            fault = str(unsound)
            print(f"warning: {teacher} fails check_scheduler: {fault}", file=sys.stderr)
    return check_trials([trial], on_ray, allow_faulty_core)[1] or fault


def _tune(
    entries: Sequence[Entry],
    candidates: Sequence[dict[str, Any]],
    run: Callable[..., None],
    folder: TrialFolder,
    where: Mapping[str, Any],
) -> list[dict[str, Any]]:
    """How each candidate did. One alone is not tried, and so has no score."""
    if len(entries) == 1:
        return [{"settings": own, "score": None, "chosen": True} for own in candidates if own]
    tasks, batches = entries[0].suite.choose(entries[0].suite.tuned_on), []
    for number, entry in enumerate(entries, 1):
        trials = [make_trial(entry, own, protocol.TUNING_SEED, False, where, True) for own in tasks]
        point = {"candidate": number}
        batches.append([dataclasses.replace(own, point=point | own.point) for own in trials])
    run([trial for batch in batches for trial in batch], folder)
    tried = [_gathered(*own, folder) for own in zip(entries, batches, strict=True)]
    if all(len(own.failures) == len(tasks) for own in tried):
        raise TrainingFailed(
            f"every run of every candidate failed: {tried[0].failures[0]['error']}"
        )
    return tuning.compare_candidates(candidates, tried)


def _gathered(entry: Entry, trials: Sequence[Trial], folder: TrialFolder) -> Entrant:
    entrant = Entrant(entry)
    for trial in trials:
        entrant.add_stored(trial.id, folder.result(trial.id))
    return entrant
