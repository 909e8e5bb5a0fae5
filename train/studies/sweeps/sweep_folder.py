"""A sweep on disk: its list of trials, a result for each that ended, and their run folders."""

import dataclasses
import uuid
from pathlib import Path
from typing import Any

from endless_hero.checks import UserError
from endless_hero.storage.formats import Format
from endless_hero.train.config import PRESETS, read_source
from endless_hero.train.folders.run_folder import DEFAULTS
from endless_hero.train.folders.trust import note_named
from endless_hero.train.jobs.old_defaults import as_begun
from endless_hero.train.jobs.trial_folder import TrialFolder
from endless_hero.train.jobs.trials import Trial
from endless_hero.train.studies.sweeps.sweep_file import Sweep

SWEEP_FORMAT = Format(lambda record: record | {"defaults": 1})


class SweepFolder(TrialFolder):
    def __init__(self, path: str | Path) -> None:
        super().__init__(path)
        self.record_path = self.path / "sweep.json"

    def record(self) -> dict[str, Any]:
        keys = ("name", "group", "metric", "threshold", "trials", "defaults")
        return SWEEP_FORMAT.read(self.record_path, keys)

    def continued(self, sweep: Sweep) -> Sweep:
        """With the presets and the defaults under which the sweep began here."""
        if not self.record_path.exists() or (record := self.record())["defaults"] == DEFAULTS:
            return sweep
        trials, known = [], {own["id"] for own in record["trials"]}
        for trial in sweep.trials:
            note_named(trial.settings)
            siblings = (own["settings"] for own in record["trials"] if own["point"] == trial.point)
            then = next(siblings, {}) | {"seed": trial.settings["seed"]}
            names = (*sweep.presets, then.get("recipe"))
            presets = [read_source(name) for name in names if name in PRESETS]
            if presets and trial.id not in known:
                if len(then) == 1 or not any(
                    _differ_by(preset, trial.settings, then) for preset in presets
                ):
                    raise UserError(
                        f"{self.path} began under an earlier release's presets, so it can gain "
                        f"seeds, but no trial such as {trial}: choose another --dir"
                    )
                where = {key: own for key, own in trial.settings.items() if key.startswith("wandb")}
                trial = Trial(trial.kind, trial.point, then | where)
            trials.append(trial)
        return dataclasses.replace(sweep, trials=as_begun(trials, self, is_old=True))

    def write_record(self, name: str, sweep: Sweep) -> dict[str, Any]:
        """A sweep may grow in its folder, but never drop a trial that finished there."""
        group, defaults = f"{name}-{uuid.uuid4().hex[:6]}", DEFAULTS
        if self.record_path.exists():
            before, kept = self.record(), {trial.id for trial in sweep.trials}
            group, defaults = before["group"], before["defaults"]
            for trial in before["trials"]:
                if trial["id"] not in kept and "figures" in self.result(trial["id"]):
                    raise UserError(
                        f"{self.path} holds finished trials that this file does not list, such "
                        f"as {trial['id']}: choose another --dir"
                    )
        record = {
            "name": name,
            "group": group,
            "defaults": defaults,
            "metric": sweep.metric,
            "threshold": sweep.threshold,
            "trials": [
                {"id": trial.id, "point": trial.point, "settings": trial.asked or trial.settings}
                for trial in sweep.trials
            ],
        }
        self.write_json(self.record_path.name, SWEEP_FORMAT, record)
        return record


def _differ_by(preset: Any, now: Any, then: Any) -> bool:
    """Whether the settings differ only where they now have what the preset gives."""
    if now in (then, preset):
        return True
    if not (isinstance(now, dict) and isinstance(then := then or {}, dict)):
        return False
    given, keys = preset or {}, (key for key in now | then if not key.startswith("wandb"))
    return all(_differ_by(given.get(key), now.get(key), then.get(key)) for key in keys)
