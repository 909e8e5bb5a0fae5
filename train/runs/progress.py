"""Live progress on standard error: a bar in a terminal, a line now and then in a log."""

import time
from collections import deque
from collections.abc import Mapping
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from endless_hero.constants import DIFFICULTY_NAMES
from endless_hero.curricula.mix import stage_name
from endless_hero.train.runs.callbacks import Callback
from endless_hero.train.runs.interim import headline
from endless_hero.train.runs.trainer import Trainer

LOG_LINE_SECONDS = 10
RECENT_ROLLOUTS = 20


class LiveProgress(Callback):
    def __init__(self, trainer: Trainer, folder: Path) -> None:
        self._stages, self._headline = trainer.stages, headline(trainer)
        self._by_difficulty = ""
        self._console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
        self._console.print(f"training in {folder}")
        self._bar = Progress(
            BarColumn(20),
            TaskProgressColumn(),
            TextColumn("{task.description}", markup=False),
            TimeRemainingColumn(),
            console=self._console,
            disable=not self._console.is_terminal,
            redirect_stdout=False,
        )
        self._task = self._bar.add_task("starting", total=1)
        self._bar.update(self._task, completed=trainer.share_done)
        self._recent: deque[Mapping[str, float]] = deque(maxlen=RECENT_ROLLOUTS)
        self._next_line = self._unstruck = 0.0

    def __enter__(self) -> "LiveProgress":
        self._bar.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.on_end(None)

    def on_end(self, trainer: Trainer | None) -> None:
        if self._bar.live.is_started:
            self._bar.stop()

    def on_update(self, trainer: Trainer, row: dict[str, float]) -> None:
        share_done = trainer.share_done
        if row["episodes"]:
            self._recent.append(row)
        parts = []
        if "curriculum/stage" in row:
            parts.append(f"stage {stage_name(self._stages, row['curriculum/stage'])}")
        for name in dict.fromkeys((self._headline, "accuracy", "return")):
            rows = [recent for recent in self._recent if f"episode/{name}" in recent]
            if rows:
                total = sum(own["episodes"] * own[f"episode/{name}"] for own in rows)
                mean = total / sum(own["episodes"] for own in rows)
                parts.append(f"accuracy {mean:.1%}" if name == "accuracy" else f"{name} {mean:.3g}")
        scores = [row.get(f"eval/{name}/{self._headline}") for name in DIFFICULTY_NAMES]
        if None not in scores:
            style = ".0%" if self._headline == "accuracy" else ".1f"
            self._by_difficulty = "/".join(format(score, style) for score in scores)
        if self._by_difficulty:
            parts.append(f"easy to expert {self._by_difficulty}")
        self._unstruck = row.get("collapse/unstruck_lanes", self._unstruck)
        if self._unstruck:
            parts.append(f"lanes never struck {self._unstruck:.0f}")
        text = "  ".join([*parts, f"{row['time/steps_per_second']:,.0f} steps/s"])
        self._bar.update(self._task, completed=share_done, description=text)
        if not self._console.is_terminal and (
            time.monotonic() >= self._next_line or share_done >= 1
        ):
            self._console.print(f"step {row['step']:,} ({min(1, share_done):.0%})  {text}")
            self._next_line = time.monotonic() + LOG_LINE_SECONDS
