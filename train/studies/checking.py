"""Finding a study's mistakes before any of its trials runs."""

from collections.abc import Sequence

from endless_hero.storage.toml_files import blaming
from endless_hero.train.games import Task
from endless_hero.train.jobs.trials import Trial, check_trial


def check_trials(
    trials: Sequence[Trial], on_ray: bool, allow_faulty_core: bool
) -> tuple[Task, str | None]:
    """Checks one seed of each point. Returns the first trial's task, and its core's fault."""
    faults: dict[str, str | None] = {}
    for trial in {str(trial.point): trial for trial in reversed(trials)}.values():
        core = repr([trial.settings.get(name) for name in ("model", "width", "model_args")])
        with blaming(f"in the trial {trial}"):
            task = check_trial(trial)
            if not on_ray and trial.device.lower() not in ("auto", "cpu"):
                from endless_hero.train.hardware.devices import choose_device

                choose_device(trial.device)
            if trial.kind != "eval" and core not in faults:
                from endless_hero.train.runs.core_warning import warn_of_a_faulty_core

                faults[core] = warn_of_a_faulty_core(trial.config(), not allow_faulty_core)
    return task, faults.get(core)
