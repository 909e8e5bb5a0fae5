"""The one job runner: it runs the trials that a folder has no result for yet."""

import dataclasses
import functools
import os
import sys
from collections.abc import Sequence
from contextlib import ExitStack, closing
from typing import Self

from endless_hero.checks import UserError, Whole, check
from endless_hero.train.errors import TrainingInterrupted
from endless_hero.train.folders.own_code import digests, holding, pack, staleness
from endless_hero.train.jobs.inputs import Input, inputs_of
from endless_hero.train.jobs.local_workers import run_locally
from endless_hero.train.jobs.old_defaults import as_begun
from endless_hero.train.jobs.progress import with_progress
from endless_hero.train.jobs.ray_workers import connected, run_on_ray
from endless_hero.train.jobs.trial_folder import TrialFolder
from endless_hero.train.jobs.trials import Trial, run_trial

MAX_TRIALS = 10_000
IN_THIS_PROCESS = 0


class Runner(ExitStack):
    """`workers` trials at a time: one for each core if unset, or all that Ray's cluster can take.

    Entering it connects to Ray, so a bad address is refused before any folder is made.
    """

    def __init__(self, workers: int | None, ray: str | None) -> None:
        super().__init__()
        self._workers = None if workers is None else check("workers", workers, Whole(0, MAX_TRIALS))
        self._ray = ray

    def __enter__(self) -> Self:
        if self._ray is not None:
            self.enter_context(connected(self._ray))
        return self

    def run(self, trials: Sequence[Trial], folder: TrialFolder, group: str | None = None) -> None:
        """Each result is written as it arrives. `group` is wandb's, unless a trial names one."""
        distinct = {trial.id: trial for trial in as_begun(trials, folder)}
        digest, to_run = functools.cache(Input.digest), []
        here = self._ray is None and self._workers == IN_THIS_PROCESS
        for trial in distinct.values():
            files, code = inputs_of(trial.settings)
            if stale := staleness(code):
                raise UserError(stale)
            self.enter_context(holding(code))
            versions = [*map(digest, files), *dict.fromkeys(digests(code).values())]
            if folder.follow_inputs(trial, versions):
                print(f"{trial}: its files have changed, so it runs again", file=sys.stderr)
            if "figures" not in folder.result(trial.id):
                sent = None if here else pack(code)
                to_run.append(dataclasses.replace(_in_group(trial, group), code=sent))
        done = len(distinct) - len(to_run)
        print(f"{len(distinct)} trials in {folder.path}, {done} already done", file=sys.stderr)
        if self._ray is not None:
            outcomes = run_on_ray(to_run, folder.trial_path, self._workers or MAX_TRIALS)
        elif here or not to_run:
            outcomes = ((trial, run_trial(trial, folder.trial_path(trial))) for trial in to_run)
        else:
            outcomes = run_locally(to_run, folder.trial_path, self._workers or _workers_for(to_run))
        has_tracebacks = False
        try:
            with closing(with_progress(outcomes, to_run, done)) as shown:
                for trial, result in shown:
                    folder.write_result(trial, result)
                    has_tracebacks |= "traceback" in result
        except KeyboardInterrupt as stop:  # a run's own advice would resume that run alone
            advice = "stopped; to go on, run the same study in the same folder"
            raise TrainingInterrupted(advice, getattr(stop, "signal_number", 2)) from None
        if has_tracebacks:
            print(f"the tracebacks are in {folder.path / 'results'}", file=sys.stderr)


def _in_group(trial: Trial, group: str | None) -> Trial:
    named = trial.settings.get("wandb_group") or os.environ.get("WANDB_RUN_GROUP")
    return trial.with_settings(wandb_group=named or group)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _workers_for(trials: Sequence[Trial]) -> int:
    threads = max((trial.settings.get("threads", 1) for trial in trials), default=1)
    workers = max(1, _cores() // threads)
    if all(trial.device == "cpu" for trial in trials):
        return workers
    from endless_hero.train.hardware.devices import gpu_count, resolve_device, takes_any_gpu

    # One trial on each GPU: more might not fit in its memory.
    named = {resolve_device(trial.device) for trial in trials} - {"cpu"}
    gpus = gpu_count() if any(takes_any_gpu(trial.device) for trial in trials) else len(named)
    return min(workers, gpus or workers)
