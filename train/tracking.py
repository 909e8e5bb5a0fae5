"""Mirroring a run's metrics to wandb. metrics.jsonl stays the record."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from endless_hero.checks import UserError, check
from endless_hero.train.config import SETTINGS, TrainConfig
from endless_hero.train.run_folder import RunFolder

if TYPE_CHECKING:
    import wandb


def wandb_mode(config: TrainConfig) -> str:
    mode = config.wandb or os.environ.get("WANDB_MODE") or "offline"
    return check("WANDB_MODE", mode, SETTINGS["wandb"]["kind"])


class Tracker:
    def __init__(self, run: "wandb.Run | None") -> None:
        self._run = run

    def log(self, row: Mapping[str, Any]) -> None:
        # Never `step=`: wandb drops rows below the highest step it has, as a resume may repeat.
        if self._run is not None:
            self._run.log(dict(row))

    def log_summary(self, summary: Mapping[str, Any]) -> None:
        if self._run is None:
            return
        import wandb

        row = {
            f"eval/{name}/{key}": value
            for name, result in summary["evaluation"].items()
            for key, value in result["means"].items()
        }
        row["curve"] = wandb.Image(summary["curve"])
        if summary["gif"]:
            row["video"] = wandb.Video(summary["gif"], format="gif")
        self.log({"step": summary["steps"], **row})


@contextmanager
def track(config: TrainConfig, folder: RunFolder) -> Iterator[Tracker]:
    mode = wandb_mode(config)
    if mode == "disabled":
        yield Tracker(None)
        return
    if mode == "offline":
        os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
    import wandb

    record = folder.record()
    try:
        run = wandb.init(
            project=config.wandb_project or os.environ.get("WANDB_PROJECT", "endless-hero"),
            group=config.wandb_group,
            name=folder.path.resolve().name,
            id=record["id"],
            resume="allow" if mode == "online" else None,
            mode="online" if mode == "online" else "offline",
            dir=folder.path,
            config=record["config"],
            settings=wandb.Settings(console="off", silent=mode == "offline"),
        )
    except wandb.Error as error:
        raise UserError(f"wandb could not start: {error}") from None
    run.define_metric("*", step_metric="step")
    exit_code = 1
    try:
        yield Tracker(run)
        exit_code = 0
    finally:
        run.finish(exit_code)
