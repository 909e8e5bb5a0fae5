"""How far a study has come, on standard error: a line for each trial, and a bar in a terminal."""

import sys
import time
from collections.abc import Sequence
from contextlib import closing, nullcontext
from datetime import timedelta

from rich.console import Console
from rich.progress import Progress

from endless_hero.train.jobs.local_workers import Outcomes
from endless_hero.train.jobs.trials import Trial


def with_progress(outcomes: Outcomes, to_run: Sequence[Trial], done: int) -> Outcomes:
    """The time left is the steps left, at the pace so far."""
    # A trial that runs in this process replaces sys.stderr for a while.
    console = Console(file=sys.stderr, markup=False, emoji=False, highlight=False)
    columns = Progress.get_default_columns()[:3]  # without rich's own estimate
    bar = Progress(*columns, console=console, transient=True, redirect_stdout=False)
    steps = {trial.id: trial.settings.get("steps", 1) for trial in to_run}
    total, all_steps = done + len(steps), sum(steps.values())
    steps_done, began = 0, time.monotonic()
    task = bar.add_task(f"{done} of {total} trials", total=all_steps)
    with closing(outcomes), bar if console.is_terminal else nullcontext():
        for count, (trial, result) in enumerate(outcomes, done + 1):
            yield trial, result
            steps_done += steps[trial.id]
            seconds = (time.monotonic() - began) * (all_steps / steps_done - 1)
            left = f" (about {timedelta(seconds=round(seconds))} left)" if count < total else ""
            verdict = f"FAILED: {result['error']}" if "error" in result else "done"
            console.print(f"[{count}/{total}] {trial}: {verdict}{left}", soft_wrap=True)
            bar.update(task, completed=steps_done, description=f"{count} of {total} trials")
