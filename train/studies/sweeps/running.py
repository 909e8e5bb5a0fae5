"""A sweep from start to end: checking every trial, then running those that have no result."""

from pathlib import Path
from typing import Any

from endless_hero.checks import UserError, check_name
from endless_hero.storage.toml_files import blaming
from endless_hero.train.jobs.runner import Runner
from endless_hero.train.jobs.trials import figure_names
from endless_hero.train.studies.checking import check_trials
from endless_hero.train.studies.sweeps.reporting import report
from endless_hero.train.studies.sweeps.sweep_file import Sweep, read_sweep
from endless_hero.train.studies.sweeps.sweep_folder import SweepFolder


def sweep(
    source: str | Path,
    directory: str | Path | None = None,
    *,
    workers: int | None = None,
    ray: str | None = None,
    allow_faulty_core: bool = False,
) -> dict[str, Any]:
    """Run a sweep file's trials, or those that `directory` still lacks, and return its report.

    Workers are spawned, so a script must call this under `if __name__ == "__main__"`.
    """
    path = Path(source)
    folder = SweepFolder(directory or Path("sweeps", path.stem))
    plan = folder.continued(read_sweep(path))
    with blaming(path):
        check_sweep(plan, ray is not None, allow_faulty_core)
    run_sweep(plan, path.stem, folder, workers, ray)
    return report(folder.path)


def check_sweep(plan: Sweep, on_ray: bool, allow_faulty_core: bool = False) -> None:
    if any(trial.settings.get("eval_episodes") == 0 for trial in plan.trials):
        raise UserError("eval_episodes must be 1 or more, as a trial's result is its evaluation")
    task, _ = check_trials(plan.trials, on_ray, allow_faulty_core)
    if plan.metric and "/" not in plan.metric and (names := figure_names(task)):
        check_name("metric", plan.metric, names)


def run_sweep(
    plan: Sweep, name: str, folder: SweepFolder, workers: int | None, ray: str | None
) -> None:
    folder.require_room(
        "is neither empty nor a sweep's: choose another --dir", mark=folder.record_path.name
    )
    with Runner(workers, ray) as runner, folder.claimed():
        runner.run(plan.trials, folder, folder.write_record(name, plan)["group"])
