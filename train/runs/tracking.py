"""Mirroring a run's metrics to wandb. metrics.jsonl stays the record."""

import os
import sys
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from endless_hero.checks import UserError, check
from endless_hero.train.figures import meaningful_means
from endless_hero.train.settings import SETTINGS

if TYPE_CHECKING:
    import wandb

FIRST_UPDATES_SENT, SHORTEST_GAP_SECONDS = 200, 1
GAP_SHARE = 1 / 5_000  # of the time so far, so that a year of training sends under 50,000 rows


def _under_agent() -> bool:
    """A wandb sweep's agent chooses the run's id and project."""
    return bool(os.environ.get("WANDB_SWEEP_ID"))


def choose_run_id() -> str:
    return (os.environ.get("WANDB_RUN_ID") if _under_agent() else None) or uuid.uuid4().hex[:12]


def wandb_mode(asked: str | None) -> str:
    # Whoever starts a wandb sweep's agent has asked for wandb, which needs the results to steer.
    default = "online" if _under_agent() else "offline"
    mode = asked or os.environ.get("WANDB_MODE") or default
    return check("WANDB_MODE", mode, SETTINGS["wandb"]["kind"])


class Tracker:
    def __init__(self, run: "wandb.Run | None") -> None:
        self._run = run
        self._updates = 0
        self._unsent: dict[str, float] = {}
        self._send_at = 0.0

    def log_update(self, row: Mapping[str, float], at_once: bool) -> None:
        """Quick updates are sent together, as the latest value of each key, to spare wandb."""
        self._updates += 1
        self._unsent |= row
        seconds = row["time/seconds"]
        if at_once or self._updates <= FIRST_UPDATES_SENT or seconds >= self._send_at:
            self.log(self._unsent)
            self._unsent = {}
            self._send_at = seconds + max(SHORTEST_GAP_SECONDS, seconds * GAP_SHARE)

    def log(self, row: Mapping[str, Any]) -> None:
        # Never `step=`: wandb drops rows below the highest step it has, as a resume may repeat.
        if self._run is not None:
            self._run.log(dict(row))

    def log_curve(self, step: int, path: Path) -> None:
        if self._run is not None:
            import wandb

            self.log({"step": step, "curve": wandb.Image(str(path))})

    def log_promotion(self, step: int, path: Path, caption: str) -> None:
        if self._run is not None:
            import wandb

            self.log({"step": step, "promotion": wandb.Video(str(path), caption, format="gif")})

    def log_summary(self, summary: Mapping[str, Any]) -> None:
        if self._run is None:
            return
        import wandb

        row: dict[str, Any] = {
            f"final/{name}/{key}": value
            for name, result in summary["evaluation"].items()
            for key, value in meaningful_means(result).items()
        }
        row["curve"] = wandb.Image(summary["curve"])
        if summary["gif"]:
            row["video"] = wandb.Video(summary["gif"], format="gif")
        self.log({"step": summary["steps"], **row})


@contextmanager
def _no_error_reports(wanted: bool) -> Iterator[None]:
    """wandb reads this variable as it starts. It is not left set for the caller."""
    name, ours = "WANDB_ERROR_REPORTING", wanted and "WANDB_ERROR_REPORTING" not in os.environ
    if ours:
        os.environ[name] = "false"
    try:
        yield
    finally:
        if ours:
            del os.environ[name]


@contextmanager
def track(settings: Mapping[str, Any], path: Path, run_id: str | None = None) -> Iterator[Tracker]:
    """A wandb run with these settings as its config, named after the folder that it writes in."""
    mode = wandb_mode(settings.get("wandb"))
    if mode == "disabled":
        yield Tracker(None)
        return
    project = settings.get("wandb_project") or os.environ.get("WANDB_PROJECT", "endless-hero")
    in_sweep = _under_agent()
    if in_sweep and (callers_run := getattr(sys.modules.get("wandb"), "run", None)):
        # The agent allows no other run, and steers by this one. It stays the caller's to finish.
        yield Tracker(callers_run)
        return
    try:
        with _no_error_reports(mode == "offline"):
            import wandb

            run = wandb.init(
                project=None if in_sweep else project,
                group=settings.get("wandb_group"),
                name=path.resolve().name,
                id=None if in_sweep else run_id or choose_run_id(),
                # Offline too, or `wandb sync` would upload a resumed run over its own beginning.
                resume=None if in_sweep else "allow",
                reinit="create_new",  # beside any run that the caller has open
                mode="online" if mode == "online" else "offline",
                dir=path.resolve(),  # wandb's service may have another working folder
                config=dict(settings),
                allow_val_change=True,  # a resumed run may be longer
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
