"""A training run from start to end: its folder, its loop, its checkpoints and its signals."""

import dataclasses
import shlex
import signal
import sys
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

import torch

from endless_hero.checks import UserError
from endless_hero.train.config import check_settings, lay_over, read_source
from endless_hero.train.errors import TrainingInterrupted
from endless_hero.train.folders.run_folder import RunFolder, new_run_path
from endless_hero.train.hardware.devices import choose_device
from endless_hero.train.hardware.ranks import Ranks, join_ranks
from endless_hero.train.hardware.torch_state import OwnTorchState, denormals_kept
from endless_hero.train.runs.core_warning import warn_of_a_faulty_core
from endless_hero.train.runs.dashboard import Dashboard
from endless_hero.train.runs.progress import LiveProgress
from endless_hero.train.runs.starting import Start, plan_start
from endless_hero.train.runs.summary import summarise
from endless_hero.train.runs.tracking import Tracker, choose_run_id, track, wandb_mode
from endless_hero.train.runs.trainer import Trainer
from endless_hero.train.runs.warm_start import WarmStart
from endless_hero.train.settings import TrainConfig


def run_training(
    source: str | Path | None,
    settings: Mapping[str, Any],
    run_dir: str | Path | None,
    resume: bool = False,
    auto_resume: bool = False,
    videos: bool = True,
) -> dict[str, Any]:
    """Without `videos`, promotions are not filmed, whatever `gif` says."""
    asked = lay_over({} if source is None else read_source(source), check_settings(settings))
    if (resume or auto_resume) and run_dir is None:
        flag = "--resume" if resume else "--auto-resume"
        raise UserError(f"{flag} needs --run-dir: the folder of the run to go on with")
    with join_ranks() as ranks, ExitStack() as stack:
        start = plan_start(asked, run_dir, resume, auto_resume) if ranks.leads else None
        config = ranks.from_leader(start.config if start else None)
        assert config is not None
        # Built before the folder, so that a mistake in the settings leaves nothing behind.
        wandb_mode(config.wandb)
        ranks = ranks.on(config.device)
        warm = ranks.from_leader(start.warm if start else None)
        trainer = stack.enter_context(open_trainer(config, ranks, warm))
        folder = RunFolder(
            ranks.from_leader(run_dir or (new_run_path(config) if ranks.leads else ""))
        )
        checkpoint = None
        if start:
            stack.enter_context(folder.claimed())
            checkpoint = start.checkpoint(folder)
        if checkpoint := ranks.from_leader(checkpoint):
            trainer.load_state_dict(checkpoint)
        elif ranks.leads:
            warn_of_a_faulty_core(config)

        session = _Session(trainer, ranks, folder, checkpoint["seconds"] if checkpoint else 0.0)
        if start:
            session.open_logs(stack, start, videos)
        with _caught_signals() as signals:
            if warm:  # from here on, the run can resume without its source
                session.save()
            session.train(signals)
        return ranks.from_leader(session.finish() if ranks.leads else {})


@contextmanager
def open_trainer(
    config: TrainConfig, ranks: Ranks, warm: WarmStart | None = None
) -> Iterator[Trainer]:
    """A trainer seeds torch and sets its threads, so the caller's are put back afterwards."""
    device = choose_device(config.device, ranks.local_rank)
    with (
        OwnTorchState(config.threads, device).in_use(),
        torch.cuda.device(device if device.type == "cuda" else -1),
        denormals_kept(),
        torch.enable_grad(),
    ):
        trainer = Trainer(config, ranks, warm)
        with closing(trainer.games.envs):
            yield trainer


@contextmanager
def _caught_signals() -> Iterator[list[int]]:
    """Note Ctrl-C and SIGTERM instead of dying, so that the loop can stop where it can be saved."""
    caught: list[int] = []
    in_main_thread = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if in_main_thread else ()
    before = {
        number: signal.signal(number, lambda number, _: caught.append(number)) for number in numbers
    }
    try:
        yield caught
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


class _Session:
    def __init__(self, trainer: Trainer, ranks: Ranks, folder: RunFolder, seconds: float) -> None:
        self._trainer, self._ranks, self._folder, self._seconds = trainer, ranks, folder, seconds
        self._tracker = Tracker(None)

    def open_logs(self, stack: ExitStack, start: Start, videos: bool) -> None:
        """wandb first. It may wait or fail, and the same command must then work again."""
        trainer, folder = self._trainer, self._folder
        settings, run_id = dataclasses.asdict(trainer.config), start.run_id or choose_run_id()
        self._tracker = stack.enter_context(track(settings, folder.path, run_id))
        if trainer.share_done < 1:
            folder.set_summary_aside()
        origin = {"origin": start.warm.origin} if start.warm else {}
        folder.write_record(
            run_id, config=settings, target=trainer.target, moves=start.moves, **origin
        )
        folder.log.rewind(trainer.step)
        self._dashboard = Dashboard(trainer, folder, self._tracker, videos)

    def train(self, signals: list[int]) -> None:
        trainer, ranks, config = self._trainer, self._ranks, self._trainer.config
        saved_at = self._seconds
        with ExitStack() as stack:
            if ranks.leads:
                headline = trainer.interim.headline
                progress = LiveProgress(
                    self._folder.path, trainer.share_done, trainer.stages, headline
                )
                stack.enter_context(progress)
            while trainer.share_done < 1:
                row, evaluated = self._iterate()
                if ranks.leads:
                    progress.show(self._dashboard.record(row, evaluated), trainer.share_done)
                # The ranks must agree, since saving takes all of them.
                votes = ranks.gather((max(signals, default=0), self._seconds - saved_at))
                stop, unsaved_seconds = map(max, zip(*votes, strict=True))
                if stop or unsaved_seconds >= config.checkpoint_seconds or trainer.share_done >= 1:
                    self.save()
                    saved_at = self._seconds
                if stop:
                    raise TrainingInterrupted(
                        f"stopped and saved at step {trainer.step:,}; go on with: "
                        "endless-hero train --resume --run-dir "
                        + shlex.quote(str(self._folder.path)),
                        int(stop),
                    )

    def _iterate(self) -> tuple[dict[str, float], bool]:
        """An update's row, and whether an evaluation was due after it."""
        trainer = self._trainer
        began, first_step = time.perf_counter(), trainer.step
        row = trainer.iterate()
        seconds = time.perf_counter() - began
        self._seconds += seconds
        rate = (trainer.step - first_step) / seconds
        due = trainer.interim.is_due(row, first_step, trainer.episodes) or trainer.share_done >= 1
        if due:
            row |= trainer.evaluate()
        return row | {"time/seconds": self._seconds, "time/steps_per_second": rate}, due

    def save(self) -> None:
        state = self._trainer.state_dict()
        if self._ranks.leads:
            self._folder.save_checkpoint({**state, "seconds": self._seconds})

    def finish(self) -> dict[str, Any]:
        print("evaluating", file=sys.stderr)
        parameters, curve = self._dashboard.parameters, self._dashboard.draw()
        summary = summarise(self._folder, self._trainer.step, self._seconds, parameters, curve)
        self._tracker.log_summary(summary)
        return summary
