"""A sweep from start to end: checking every trial, then running those that have no result."""

import os
import sys
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from endless_hero.checks import UserError, Whole, check, check_name
from endless_hero.train.sweeps.local_workers import run_locally
from endless_hero.train.sweeps.ray_workers import connected, run_on_ray
from endless_hero.train.sweeps.reporting import report
from endless_hero.train.sweeps.sweep_file import MAX_TRIALS, Sweep, read_sweep
from endless_hero.train.sweeps.sweep_folder import SweepFolder
from endless_hero.train.sweeps.trials import Trial, check_trial, figure_names
from endless_hero.train.toml_files import blaming
from endless_hero.train.tracking import wandb_mode


def sweep(
    source: str | Path,
    directory: str | Path | None = None,
    *,
    workers: int | None = None,
    ray: str | None = None,
) -> dict[str, Any]:
    """Run a sweep file's trials, or those that `directory` still lacks, and return its report.

    Workers are spawned, so a script must call this under `if __name__ == "__main__"`.
    """
    path = Path(source)
    plan = read_sweep(path)
    with blaming(path):
        check_sweep(plan, on_ray=ray is not None)
    folder = SweepFolder(directory or Path("sweeps", path.stem))
    run_sweep(plan, path.stem, folder, workers, ray)
    return report(folder.path)


def check_sweep(plan: Sweep, on_ray: bool) -> None:
    for trial in {str(trial.point): trial for trial in reversed(plan.trials)}.values():
        with blaming(f"in the trial {trial}"):
            task = check_trial(trial, "cpu" if on_ray else None)  # the devices are the cluster's
    if plan.metric and (names := figure_names(task)):
        check_name("metric", plan.metric, names)


def run_sweep(
    plan: Sweep, name: str, folder: SweepFolder, workers: int | None, ray: str | None
) -> None:
    if workers is not None:
        check("workers", workers, Whole(1, MAX_TRIALS))
    if folder.path.is_file():
        raise UserError(f"{folder.path} is a file, not a folder: choose another --dir")
    with ExitStack() as stack:
        if ray is not None:
            stack.enter_context(connected(ray))
        stack.enter_context(folder.claimed())
        group = folder.write_record(name, plan)["group"]
        trials = {trial.id: trial for trial in plan.trials}
        to_run = [
            _as_sent(trial, group)
            for trial in trials.values()
            if "figures" not in folder.result(trial.id)
        ]
        done = len(trials) - len(to_run)
        print(f"{len(trials)} trials in {folder.path}, {done} already done", file=sys.stderr)
        if ray is None:
            outcomes = run_locally(to_run, folder.trial_path, workers or _local_workers(to_run))
        else:
            outcomes = run_on_ray(to_run, folder.trial_path, workers or MAX_TRIALS)
        for number, (trial, result) in enumerate(stack.enter_context(closing(outcomes)), done + 1):
            folder.write_result(trial, result)
            verdict = f"FAILED: {result['error']}" if "error" in result else "done"
            print(f"[{number}/{len(trials)}] {trial}: {verdict}", file=sys.stderr)


def _as_sent(trial: Trial, group: str) -> Trial:
    """A remote worker has an environment of its own, so wandb's variables are read here."""
    given = trial.settings
    return trial.with_settings(
        wandb=wandb_mode(given.get("wandb")),
        wandb_group=given.get("wandb_group", group),
        wandb_project=given.get("wandb_project", os.environ.get("WANDB_PROJECT")),
    )


def _local_workers(trials: Sequence[Trial]) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    threads = max((trial.settings.get("threads", 1) for trial in trials), default=1)
    return max(1, (cores or 1) // threads)
