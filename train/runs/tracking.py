"""Mirroring a run's metrics to wandb. metrics.jsonl stays the record."""

import os
import sys
import uuid
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from endless_hero.checks import Choice, UserError, check
from endless_hero.train.environment import environment
from endless_hero.train.figures import meaningful_means

if TYPE_CHECKING:
    import wandb

FIRST_UPDATES_SENT, SHORTEST_GAP_SECONDS = 200, 1
GAP_SHARE = 1 / 5_000  # of the time so far, so that a year of training sends under 50,000 rows
_MODES = Choice(("offline", "online", "disabled", "shared", "dryrun", "run"))
_MODE_SYNONYMS = {"dryrun": "offline", "run": "online"}
# These describe one run, so a study's trials and a program's later runs must not share them.
_OF_ONE_RUN = ("WANDB_RUN_ID", "WANDB_NAME", "WANDB_SWEEP_ID", "WANDB_SWEEP_PARAM_PATH")
# No key and no path: a cluster's machines have their own.
_FOR_A_CLUSTER = ("BASE_URL", "ENTITY", "PROJECT", "RUN_GROUP", "JOB_TYPE", "TAGS", "NOTES")
_taken_ids: dict[str, Path] = {}  # the folder that each WANDB_RUN_ID went to


def _under_agent() -> bool:
    """A wandb sweep's agent chooses the run's id and project."""
    return bool(os.environ.get("WANDB_SWEEP_ID"))


def _is_first_to_take_id(path: Path) -> bool:
    given = os.environ.get("WANDB_RUN_ID")
    return not given or _taken_ids.setdefault(given, path.resolve()) == path.resolve()


def choose_run_id(path: Path) -> str:
    given = os.environ.get("WANDB_RUN_ID")
    return given if given and _is_first_to_take_id(path) else uuid.uuid4().hex[:12]


def wandb_mode(asked: str | None) -> str:
    # Whoever starts a wandb sweep's agent has asked for wandb, which needs the results to steer.
    default = "online" if _under_agent() else "offline"
    mode = check("WANDB_MODE", asked or os.environ.get("WANDB_MODE") or default, _MODES)
    return _MODE_SYNONYMS.get(mode, mode)


def variables_for_a_cluster() -> dict[str, str]:
    names = (f"WANDB_{name}" for name in _FOR_A_CLUSTER)
    given = {name: os.environ[name] for name in names if name in os.environ}
    return given | {"WANDB_MODE": wandb_mode(None)}


def as_one_of_many_runs() -> AbstractContextManager[None]:
    """Runs that start in here get ids and names of their own, even in a wandb agent's trial."""
    return environment(dict.fromkeys(_OF_ONE_RUN) | {"WANDB_MODE": wandb_mode(None)})


class Tracker:
    def __init__(self, run: "wandb.Run | None") -> None:
        self._run = run
        self._updates = 0
        self._unsent: dict[str, float] = {}
        self._send_at = 0.0
        self._has_failed = False

    def log_update(self, row: Mapping[str, float], at_once: bool) -> None:
        """Quick updates are sent together, as the latest value of each key, to spare wandb."""
        self._updates += 1
        self._unsent |= row
        seconds = row["time/seconds"]
        if at_once or self._updates <= FIRST_UPDATES_SENT or seconds >= self._send_at:
            self.log(self._unsent)
            self._unsent = {}
            self._send_at = seconds + max(SHORTEST_GAP_SECONDS, seconds * GAP_SHARE)

    def log(self, row: Mapping[str, Any], caption: str | None = None, **files: Any) -> None:
        """`files` are the paths of pictures and GIFs, or None."""
        if self._run is None:
            return
        import wandb

        with self._surviving_failure():
            media = {
                name: wandb.Video(str(path), caption, format="gif")
                if Path(path).suffix == ".gif"
                else wandb.Image(str(path))
                for name, path in files.items()
                if path
            }
            # Never `step=`: wandb drops rows below the highest step it has, as a resume may repeat.
            self._run.log({**row, **media})

    def log_summary(self, summary: Mapping[str, Any]) -> None:
        row = {
            f"final/{name}/{key}": value
            for name, result in summary["evaluation"].items()
            for key, value in meaningful_means(result).items()
        }
        self.log({"step": summary["steps"], **row}, curve=summary["curve"], video=summary["gif"])

    def finish(self, error_type: type | None, *_: object) -> None:
        assert self._run is not None
        with self._surviving_failure():
            self._run.finish(exit_code=int(error_type is not None))

    @contextmanager
    def _surviving_failure(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # wandb passes on those of its sockets, files and codecs
            if not self._has_failed:
                with suppress(OSError):
                    print(f"warning: wandb failed, and will lack rows: {error!r}", file=sys.stderr)
            self._has_failed = True


@contextmanager
def track(settings: Mapping[str, Any], path: Path, run_id: str | None = None) -> Iterator[Tracker]:
    """A wandb run with these settings as its config, named after the folder that it writes in."""
    mode = wandb_mode(settings.get("wandb"))
    if mode == "disabled":
        yield Tracker(None)
        return
    if _under_agent() and (callers_run := getattr(sys.modules.get("wandb"), "run", None)):
        # The agent steers by this run. It stays the caller's to finish.
        yield Tracker(callers_run)
        return
    with ExitStack() as stack:
        if not _is_first_to_take_id(path):
            stack.enter_context(as_one_of_many_runs())
        if mode == "offline" and "WANDB_ERROR_REPORTING" not in os.environ:
            stack.enter_context(environment({"WANDB_ERROR_REPORTING": "false"}))
        import wandb

        if "WANDB_SERVICE" not in os.environ:
            stack.callback(_stop_service)
        try:
            tracker = Tracker(_start_run(settings, mode, path, run_id or choose_run_id(path)))
        except wandb.Error as error:
            raise UserError(f"wandb could not start: {error}") from None
        stack.push(tracker.finish)
        yield tracker


def _start_run(settings: Mapping[str, Any], mode: Any, path: Path, run_id: str) -> "wandb.Run":
    import wandb

    variable = os.environ.get
    chosen: dict[str, Any] = {
        "project": settings.get("wandb_project") or variable("WANDB_PROJECT") or "endless-hero",
        "id": run_id,
        # Offline too, or `wandb sync` would upload a resumed run over its own beginning.
        "resume": variable("WANDB_RESUME") or "allow",
    }
    # A session that the caller began under an agent would give every run the agent's id.
    session = wandb.setup().settings
    sweep_id, session.sweep_id = session.sweep_id, variable("WANDB_SWEEP_ID")
    try:
        run = wandb.init(
            **({} if _under_agent() else chosen),
            group=settings.get("wandb_group"),
            name=variable("WANDB_NAME") or path.resolve().name,
            reinit="create_new",  # beside any run that the caller has open
            mode=mode,
            dir=Path(variable("WANDB_DIR") or path).resolve(),  # the service may be elsewhere
            config=dict(settings),
            allow_val_change=True,  # a resumed run may be longer
            settings=wandb.Settings(
                console=session.console if variable("WANDB_CONSOLE") else "off",
                silent=session.silent if variable("WANDB_SILENT") else mode == "offline",
            ),
        )
    finally:
        session.sweep_id = sweep_id
    run.define_metric("*", step_metric="step")
    return run


def _stop_service() -> None:
    """Or WANDB_SERVICE would stay set, and wandb would ignore the caller's later variables."""
    import wandb

    with suppress(Exception, SystemExit):  # how wandb says that its service had died
        if wandb.setup().most_recent_active_run is None:
            wandb.teardown()
