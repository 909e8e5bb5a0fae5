"""A run on disk: its config, its metrics and its checkpoints."""

import functools
import io
import math
import platform
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

import endless_hero
from endless_hero.checks import Table, Text, UserError, Whole, check
from endless_hero.storage.files import dated_paths
from endless_hero.storage.toml_files import blaming
from endless_hero.train.config import check_settings
from endless_hero.train.folders.folder import Folder
from endless_hero.train.folders.metrics_log import MetricsLog
from endless_hero.train.folders.named_paths import (
    Moves,
    after_moves,
    find_moves,
    named_players,
    named_songs,
)
from endless_hero.train.folders.run_formats import CHECKPOINT_FORMAT, RUN_FORMAT, SUMMARY_FORMAT
from endless_hero.train.folders.trust import PLAYING_KEYS, require_trust
from endless_hero.train.settings import TrainConfig

KEPT_CHECKPOINTS = 2
DEFAULTS = 2  # counts the releases that changed what a run gets for a setting that it does not name
_LIBRARIES = ("torch", "gymnasium", "numpy", "numba", "wandb")


def new_run_path(config: TrainConfig) -> Path:
    """Create an empty folder under runs/, named for the time, the env and the model."""
    env, model = (name.rpartition(":")[2].replace("/", "-") for name in (config.env, config.model))
    for path in dated_paths(Path("runs"), f"{env}-{model}"):
        with suppress(FileExistsError):
            path.mkdir(parents=True)
            break
    return path


@functools.cache
def _versions() -> dict[str, str]:
    ours = {"endless-hero": endless_hero.__version__, "python": platform.python_version()}
    return ours | {name: metadata.version(name) for name in _LIBRARIES}


class Trained(NamedTuple):
    weights: dict[str, Any]
    steps: int


class RunFolder(Folder):
    def __init__(self, path: str | Path) -> None:
        super().__init__(path)
        self.record_path = self.path / "run.json"
        self.summary_path = self.path / "summary.json"
        self.log = MetricsLog(self.path / "metrics.jsonl")

    def write_record(self, run_id: str, **entries: Any) -> None:
        """Write run.json. A resumed run keeps the versions that it began with."""
        new = {"versions": _versions(), "moves": [], "code": {}, "defaults": DEFAULTS}
        record = self.record() if self.record_path.exists() else new
        self.write_json(self.record_path.name, RUN_FORMAT, {"id": run_id, **record, **entries})

    def record(self, moves: Moves = ()) -> dict[str, Any]:
        """With its songs and rivals where they now are: after these moves, and any it finds."""
        if not self.record_path.is_file():
            raise UserError(f"{self.path} is not a run folder: it has no run.json")
        tables = ("versions", "config", "target", "code")
        record = RUN_FORMAT.read(self.record_path, ("id", "moves", *tables))
        with blaming(f"{self.record_path} is damaged"):
            check("id", record["id"], Text())
            for key in tables:
                check(key, record[key], Table())
        named = after_moves({key: record[key] for key in ("config", "target")}, moves)
        found = find_moves([*named_songs(named), *named_players(named)], self.path)
        return record | after_moves(named, found) | {"moves": [*record["moves"], *moves, *found]}

    def config(self, keys: tuple[str, ...] = PLAYING_KEYS) -> TrainConfig:
        """Refused if these keys name code that is not trusted. `record` reads it as mere data."""
        settings = self.record()["config"]
        require_trust(settings, keys, self.path)
        with blaming(self.record_path):
            return TrainConfig(**check_settings(settings))

    @property
    def privileged(self) -> bool:
        """Whether `ground_truth` shaped its weights, here or in a run that they came from."""
        origin = self.record().get("origin") or {}
        return self.config(keys=()).ground_truth_weight > 0 or bool(origin.get("privileged"))

    @property
    def core_fault(self) -> str | None:
        """Why its core failed `check_core` when the run ended."""
        return self.summary().get("core_fault") if self.summary_path.exists() else None

    def summary(self) -> dict[str, Any]:
        keys = ("steps", "evaluation", "target", "privileged")
        summary = SUMMARY_FORMAT.read(self.summary_path, keys)
        with blaming(f"{self.summary_path} is damaged"):
            check("steps", summary["steps"], Whole(1, 2**63 - 1))
            for name, result in check("evaluation", summary["evaluation"], Table()).items():
                check(f"{name}.means", check(name, result, Table()).get("means"), Table())
        return summary

    @property
    def is_finished(self) -> bool:
        """Whether its summary is of its end. Release 0.1.0 kept the summary of an extended run."""
        if not self.summary_path.exists():
            return False
        steps, config = self.summary()["steps"], self.record()["config"]
        if steps >= config["steps"] or config["stop_at"] is not None:
            return True
        episodes = sum(row["episodes"] for row in self.log.rows(steps))
        return episodes >= (config.get("episodes") or math.inf)

    def set_summary_aside(self) -> None:
        """The run goes on, so its summary no longer describes it."""
        if self.summary_path.exists():
            self.summary_path.replace(self.summary_path.with_suffix(".before-resume.json"))

    def metrics(self) -> list[dict[str, float]]:
        return self.log.rows(self.summary()["steps"] if self.is_finished else None)

    def checkpoints(self) -> list[Path]:
        return sorted(self.path.glob(f"checkpoints/step-{'[0-9]' * 13}.pt"))

    def save_checkpoint(self, state: Mapping[str, Any]) -> None:
        import torch

        self.log.sync()
        buffer = io.BytesIO()
        torch.save(CHECKPOINT_FORMAT.stamp(state), buffer)
        self.write(f"checkpoints/step-{state['step']:013d}.pt", buffer.getvalue())
        if not (record := self.record()).get("checkpointed"):
            self.write_record(record["id"], checkpointed=True)
        for old in self.checkpoints()[:-KEPT_CHECKPOINTS]:
            old.unlink()

    @property
    def had_checkpoints(self) -> bool:
        """Whether it ever saved one. If not, it was killed early, and may start again."""
        record, rows = self.record(), self.log.rows()
        overdue = rows[:-1] and rows[-2]["time/seconds"] >= record["config"]["checkpoint_seconds"]
        return bool(record.get("checkpointed") or self.summary_path.exists() or overdue)

    def require_checkpoint(self) -> dict[str, Any]:
        if (checkpoint := self.last_checkpoint()) is None:
            raise UserError(f"{self.path} has no checkpoint" + " yet" * (not self.had_checkpoints))
        return checkpoint

    @functools.cached_property
    def trained(self) -> Trained:
        """Read once, so that all the games of one evaluation meet the same agent."""
        checkpoint = self.require_checkpoint()
        return Trained(checkpoint["agent"], checkpoint["step"])

    @property
    def weights(self) -> dict[str, Any]:
        return self.trained.weights

    def agent_files(self) -> list[Path]:
        """All that it takes to load the agent."""
        return [self.record_path, *self.checkpoints()[-1:]]

    def last_checkpoint(self) -> dict[str, Any] | None:
        import torch

        if not (paths := self.checkpoints()):
            return None
        content = io.BytesIO(paths[-1].read_bytes())
        try:
            # torch.load does not look at the checksums, and would take flipped bits as weights.
            if zipfile.ZipFile(content).testzip() is not None:
                raise zipfile.BadZipFile("a checksum is wrong")
            content.seek(0)
            checkpoint = torch.load(content, map_location="cpu", weights_only=True)
            version, *_ = (checkpoint[key] for key in ("format", "step", "agent", "ranks"))
        except Exception as error:  # both readers raise many types on bad bytes
            advice = f"; move it away to use {paths[-2].name}" if len(paths) > 1 else ""
            cause = str(error).partition("\n")[0]
            raise UserError(f"the checkpoint {paths[-1]} is damaged ({cause}){advice}") from None
        return CHECKPOINT_FORMAT.migrate(checkpoint, version, paths[-1])
