"""Saving a run now and then, and before a signal stops it."""

import shlex

from endless_hero.train.errors import TrainingInterrupted
from endless_hero.train.folders.run_folder import RunFolder
from endless_hero.train.folders.trust import as_flags, named_code
from endless_hero.train.runs.callbacks import Callback
from endless_hero.train.runs.trainer import Trainer


class Checkpoints(Callback):
    """`signals` is a list to which the numbers of caught signals are added."""

    def __init__(self, folder: RunFolder, signals: list[int]) -> None:
        self._folder, self._signals = folder, signals

    def on_start(self, trainer: Trainer) -> None:
        self._saved_at = trainer.seconds
        if trainer.config.init_from and not trainer.step:
            self._save(trainer)  # so that it can resume without its source

    def on_update(self, trainer: Trainer, row: dict[str, float]) -> None:
        # The ranks must agree, since saving takes all of them.
        votes = trainer.ranks.gather(
            (max(self._signals, default=0), trainer.seconds - self._saved_at)
        )
        stop, unsaved_seconds = map(max, zip(*votes, strict=True))
        if stop or unsaved_seconds >= trainer.config.checkpoint_seconds or trainer.share_done >= 1:
            self._save(trainer)
        if stop:
            raise TrainingInterrupted(
                f"stopped and saved at step {trainer.step:,}; go on with: "
                f"endless-hero train --resume --run-dir {shlex.quote(str(self._folder.path))}"
                + as_flags(named_code(vars(trainer.config))),
                int(stop),
            )

    def _save(self, trainer: Trainer) -> None:
        state, self._saved_at = trainer.state_dict(), trainer.seconds
        if trainer.ranks.leads:
            self._folder.save_checkpoint(state)
