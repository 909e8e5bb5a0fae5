"""How far a study has come, on standard error: a line for each trial, and a bar in a terminal."""

import sys
import time
from collections.abc import Sequence
from datetime import timedelta
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

from endless_hero.train.jobs.trials import Trial


def _work(trial: Trial) -> int:
    return trial.settings.get("steps", 1)


class StudyProgress:
    """The time left is the steps left, at the pace so far."""

    def __init__(self, to_run: Sequence[Trial], done: int) -> None:
        self._count, self._total = done, done + len(to_run)
        self._work_done, self._work = 0, sum(map(_work, to_run))
        self._began = time.monotonic()
        # A trial that runs in this process replaces sys.stderr for a while.
        console = Console(file=sys.stderr, markup=False, emoji=False, highlight=False)
        self._bar = Progress(
            BarColumn(30),
            TaskProgressColumn(),
            TextColumn("{task.description}", markup=False),
            console=console,
            disable=not console.is_terminal,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self._task = self._bar.add_task(f"{done} of {self._total} trials", total=self._work)

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *exception: object) -> None:
        if not self._bar.disable:
            self._bar.stop()

    def note(self, trial: Trial, verdict: str) -> None:
        self._count += 1
        self._work_done += _work(trial)
        seconds = (time.monotonic() - self._began) * (self._work / self._work_done - 1)
        left = f"about {timedelta(seconds=round(seconds))} left"
        shown_below = not self._bar.disable or self._count == self._total
        line = f"[{self._count}/{self._total}] {trial}: {verdict}" + f" ({left})" * (
            not shown_below
        )
        self._bar.console.print(line, soft_wrap=True)
        description = f"{self._count} of {self._total} trials, {left}"
        self._bar.update(self._task, completed=self._work_done, description=description)
