"""Whether a run starts afresh or resumes, and with which config and checkpoint."""

import dataclasses
import json
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch

from endless_hero.checks import UserError
from endless_hero.simulation.state import with_text_changed
from endless_hero.train.config import lay_over
from endless_hero.train.config.resolving import as_stored
from endless_hero.train.config.sources import with_preset
from endless_hero.train.folders.named_paths import (
    Moves,
    after_moves,
    find_moves,
    is_gone,
    named_songs,
)
from endless_hero.train.folders.own_code import code_of, edited
from endless_hero.train.folders.run_folder import RunFolder
from endless_hero.train.folders.trust import CODE_KEYS, note_named
from endless_hero.train.runs.warm_start import WarmStart, new_config
from endless_hero.train.settings import TrainConfig

# These say how long, where and how visibly a run goes on, not what it is.
FREE_ON_RESUME = (
    "steps",
    "episodes",
    "stop_at",
    "stop_figure",
    "device",
    "threads",
    "checkpoint_seconds",
    "eval_episodes",
    "interim_steps",
    "interim_episodes",
    "interim_stages",
    "gif",
    "wandb",
    "wandb_project",
    "wandb_group",
)


@dataclasses.dataclass(frozen=True)
class Start:
    config: TrainConfig
    run_id: str | None = None  # of the run that it resumes
    moves: Moves = ()
    warm: WarmStart | None = None  # if it has no weights of its own yet

    def checkpoint(self, folder: RunFolder) -> dict[str, Any] | None:
        """What to go on from. Call it once no other run can take the folder."""
        if self.run_id is None:
            _require_room(folder)
            return None
        if (checkpoint := folder.last_checkpoint()) is None:
            if folder.had_checkpoints:
                raise UserError(
                    f"{folder.path} cannot resume, as its checkpoints are gone: "
                    "put them back, or train afresh in another --run-dir"
                )
            return None
        folder.log.rows(checkpoint["step"])  # which refuses a damaged log
        return _after_moves(checkpoint, self.moves, folder.path)


def plan_start(
    asked: Mapping[str, Any],
    run_dir: str | Path | None,
    resume: bool = False,
    auto_resume: bool = False,
    code_changed: bool = False,
    is_whole: bool = False,
) -> Start:
    """With `is_whole`, `asked` holds every setting, and the recipe has no say."""
    note_named(asked)
    if run_dir is not None:
        folder = RunFolder(run_dir)
        # `resume` makes no folder, as a name that is mistyped must not start a new run.
        if (auto_resume or resume) and folder.record_path.exists():
            return _resumed(asked, folder, code_changed)
        if resume and not auto_resume and not (folder.path.is_dir() and folder.holds_only("wandb")):
            raise UserError(f"{folder.path} is not a run folder: it has no run.json")
        _require_room(folder)
    elif resume or auto_resume:
        flag = "--resume" if resume else "--auto-resume"
        raise UserError(f"{flag} needs --run-dir: the folder of the run to go on with")
    config = as_stored(asked) if is_whole else new_config(asked)
    return Start(config, warm=WarmStart.read(config))


def _require_room(folder: RunFolder) -> None:
    if folder.record_path.exists():
        raise UserError(
            f"{folder.path} is in use: it holds a run. Add --resume, or choose another --run-dir"
        )
    # wandb leaves its logs when it fails to start.
    folder.require_room("is not an empty folder: choose another --run-dir", beside="wandb")


def _resumed(asked: Mapping[str, Any], folder: RunFolder, code_changed: bool) -> Start:
    stored = dataclasses.asdict(folder.config(CODE_KEYS))
    wanted = dataclasses.asdict(as_stored(lay_over(stored, _news(with_preset(asked), folder))))
    record = folder.record(_moves_between(stored, wanted))
    # The command that started the run may still name a path where it was.
    stored, wanted = (after_moves(own, record["moves"]) for own in (stored, wanted))
    for name, value in wanted.items():
        if name not in FREE_ON_RESUME and value != stored[name]:
            raise UserError(
                f"{folder.path} was trained with {name}={stored[name]!r}, not {value!r}; "
                f"on resume only {', '.join(FREE_ON_RESUME)} may change, and a moved song's path"
            )
    if not code_changed and (names := edited(record["code"], code_of(wanted))):
        raise UserError(
            f"the code of {', '.join(names)} has changed since {folder.path} was trained: choose "
            "another --run-dir, or add --code-changed to go on with the code as it now is"
        )
    for old, new in record["moves"]:
        print(f"{old} is now at {new}", file=sys.stderr)
    config = TrainConfig(**wanted)
    warm = None if folder.checkpoints() or folder.had_checkpoints else WarmStart.read(config)
    return Start(config, record["id"], record["moves"], warm)


def _news(asked: Mapping[str, Any], folder: RunFolder) -> dict[str, Any]:
    """Less the options that only spell out the game on which the run is scored."""
    config, options = folder.config(), asked.get("options", {})
    scored = {"difficulty": "easy"} | config.task.named | folder.record()["target"]
    news = {name: value for name, value in options.items() if (name, value) not in scored.items()}
    return {**asked, "options": news}


def _moves_between(stored: Mapping[str, Any], wanted: Mapping[str, Any]) -> Moves:
    """A song that is gone may be given a new path."""
    old, new = named_songs(stored), named_songs(wanted)
    pairs = zip(old, new, strict=True) if len(old) == len(new) else ()
    return [[was, now] for was, now in pairs if is_gone(was) and not is_gone(now)]


def _after_moves(checkpoint: dict[str, Any], moves: Moves, run: Path) -> dict[str, Any]:
    def change(text: str) -> str:
        document = after_moves(json.loads(text), moves, only_named=False)
        # Games hold a song's whole path, even where the config names it from the working folder.
        found = find_moves(named_songs(document), run)
        return json.dumps(after_moves(document, found, only_named=False))

    for rank in checkpoint["ranks"]:
        if "games" in (collector := rank["collector"]):
            games = {key: tensor.numpy() for key, tensor in collector["games"].items()}
            changed = with_text_changed(games, change)
            collector["games"] = {key: torch.tensor(array) for key, array in changed.items()}
            collector["options"] = json.dumps(after_moves(json.loads(collector["options"]), moves))
    return checkpoint
