"""The trained agents that come with the package: runs that are cut down to their weights."""

import functools
import io
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from endless_hero.checks import UserError, suggest
from endless_hero.storage.formats import Format
from endless_hero.train.config.parts import agents
from endless_hero.train.folders.run_folder import RunFolder, Trained

CARD_FORMAT, WEIGHTS_FORMAT = Format(), Format()
_CARD, _WEIGHTS = "agent.json", "weights.npz"


class ShippedAgent(RunFolder):
    """A run's run.json, its weights as plain arrays, and a card that says how it was made."""

    def card(self) -> dict[str, Any]:
        return CARD_FORMAT.read(self.path / _CARD, ("commands", "steps", "figure", "scores"))

    def agent_files(self) -> list[Path]:
        return [self.record_path, self.path / _CARD, self.path / _WEIGHTS]

    @functools.cached_property
    def trained(self) -> Trained:
        import torch

        path = self.path / _WEIGHTS
        try:
            with np.load(path, allow_pickle=False) as stored:
                arrays = dict(stored)
            version = arrays.pop("format").item()
        except (OSError, EOFError, KeyError, ValueError, zipfile.BadZipFile) as error:
            raise UserError(f"{path} is damaged: {error}") from None
        arrays = WEIGHTS_FORMAT.migrate(arrays, version, path)
        weights = {name: torch.from_numpy(array) for name, array in arrays.items()}
        return Trained(weights, self.card()["steps"])

    def store(self, run: RunFolder, card: Mapping[str, Any]) -> None:
        """Become a copy of the run's agent."""
        content = io.BytesIO()
        arrays = {name: tensor.numpy() for name, tensor in run.weights.items()}
        np.savez_compressed(content, **WEIGHTS_FORMAT.stamp(arrays))
        self.write(_WEIGHTS, content.getvalue())
        self.write(self.record_path.name, run.record_path.read_bytes())
        self.write_json(_CARD, CARD_FORMAT, {**card, "steps": run.trained.steps})


def find_run(name: str | Path) -> RunFolder | None:
    """The run in that folder, or else the shipped agent of that name."""
    for path in Path(name), agents().get(str(name)):
        if path and (run := RunFolder(path)).record_path.is_file():
            is_cut_down = (path / _CARD).exists() and not run.checkpoints()
            return ShippedAgent(path) if is_cut_down else run
    return None


def require_run(name: str | Path) -> RunFolder:
    if (run := find_run(name)) is None:
        raise UserError(
            f"{str(name)!r} is neither a run folder nor a shipped agent{suggest(name, agents())}; "
            f"the shipped agents are {', '.join(agents())}"
        )
    return run
