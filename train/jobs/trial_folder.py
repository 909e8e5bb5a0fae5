"""Trials on disk: a result for each that ended, and their run folders."""

from pathlib import Path
from typing import Any

from endless_hero.storage.files import dated_paths
from endless_hero.storage.formats import Format
from endless_hero.train.folders.folder import Folder
from endless_hero.train.folders.own_code import INSTALLED
from endless_hero.train.jobs.trials import Trial

RESULT_FORMAT = Format()


class TrialFolder(Folder):
    def __init__(self, path: str | Path, runs_in: str = "trials") -> None:
        super().__init__(path)
        self._runs = self.path / runs_in

    def trial_path(self, trial: Trial) -> Path:
        return self._runs / trial.id

    def result(self, trial_id: str) -> dict[str, Any]:
        """`figures` if the trial finished, `error` if it failed, and nothing if it is to come."""
        path = self.path / f"results/{trial_id}.json"
        return RESULT_FORMAT.read(path) if path.exists() else {}

    def write_result(self, trial: Trial, result: dict[str, Any]) -> None:
        inputs = {"inputs": self.result(trial.id).get("inputs", [])}
        self.write_json(f"results/{trial.id}.json", RESULT_FORMAT, trial.label | inputs | result)

    def follow_inputs(self, trial: Trial, digests: list[str]) -> bool:
        """Note what the trial's files hold. If that has changed, set its work aside and say so."""
        result = self.result(trial.id)
        before, now = set(result.get("inputs", digests)), set(digests)
        # Release 0.2.0 took no digest of an installed package.
        changed = before not in (now, {own for own in now if not own.startswith(INSTALLED)})
        if changed:
            places = dated_paths(self.path / "superseded", trial.id)
            aside = next(place for place in places if not place.exists())
            aside.parent.mkdir(exist_ok=True)
            if self.trial_path(trial).exists():
                self.trial_path(trial).rename(aside)
            Folder(aside).write_json("result.json", RESULT_FORMAT, result)
        if result.get("inputs", []) != digests:
            self.write_result(trial, ({} if changed else result) | {"inputs": digests})
        return changed
