"""Training under some looks while testing under all, or testing runs that exist."""

import dataclasses
import itertools
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from endless_hero.checks import UserError, Whole, check
from endless_hero.suite.protocol import check_seeds
from endless_hero.train.config import check_settings, lay_over, read_source
from endless_hero.train.figures import headline_figure
from endless_hero.train.folders.folder import Folder
from endless_hero.train.folders.run_folder import RunFolder
from endless_hero.train.games import Task
from endless_hero.train.jobs.trials import Trial
from endless_hero.train.players.evaluation import DEFAULT_CAP
from endless_hero.train.players.player import Player
from endless_hero.train.players.variations import score_variations
from endless_hero.train.studies.generalization.reporting import RESULT_FILE, report_looks
from endless_hero.train.studies.generalization.scores import EVERY_LOOK, Curve, logged_curve
from endless_hero.train.studies.sweeps.results import gather, read_results, task_name
from endless_hero.train.studies.sweeps.running import check_sweep, run_sweep
from endless_hero.train.studies.sweeps.sweep_file import Sweep
from endless_hero.train.studies.sweeps.sweep_folder import SweepFolder

DEFAULT_PRESET, DEFAULT_DIR = "looks", "sweeps/generalize"
TRAINING_LEVELS = [0, 1]
EPISODES_A_LOOK = 3


def generalize(
    source: str | Path | None = None,
    directory: str | Path | None = None,
    *,
    algos: Sequence[str] = (),
    seeds: Sequence[int] = (0, 1, 2),
    workers: int | None = None,
    ray: str | None = None,
    allow_faulty_core: bool = False,
    **settings: Any,
) -> dict[str, Any]:
    """Train each of `algos` on each seed, as a sweep that can resume, and report on them.

    `source` and `settings` are as for `train`. `interim_episodes` is the episodes for each look.
    """
    from endless_hero.train.runs.warm_start import new_config

    base = {"interim_episodes": EPISODES_A_LOOK} | read_source(source or DEFAULT_PRESET)
    base = lay_over(base, check_settings(settings))
    options = base.get("options", {})
    if options.get("visuals") or options.get("visual_level", TRAINING_LEVELS) != TRAINING_LEVELS:
        raise UserError("generalize trains on visual_level 0 and 1: leave the looks to it")
    check("interim_episodes", base["interim_episodes"], Whole(1, 1_000_000))
    base = lay_over(
        base, {"options": {"visual_level": TRAINING_LEVELS}, "interim_tasks": EVERY_LOOK}
    )
    trials = [
        Trial("train", {"algo": algo}, lay_over(base, check_settings({"algo": algo, "seed": seed})))
        for algo, seed in itertools.product(
            dict.fromkeys(algos or [base.get("algo", "ppo")]), check_seeds(seeds)
        )
    ]
    task = new_config(trials[0].settings).task
    metric = _metric(task)
    folder = SweepFolder(directory or DEFAULT_DIR)
    plan = folder.continued(Sweep(trials, metric, None, (str(source or DEFAULT_PRESET),)))
    check_sweep(plan, ray is not None, allow_faulty_core)
    run_sweep(plan, "generalize", folder, workers, ray)

    groups = gather(read_results(folder.path)[1])
    curves = {
        group.label.removeprefix("algo="): [
            logged_curve(RunFolder(trial["path"]), metric) for trial in group.finished
        ]
        for group in groups
        if group.finished
    }
    failures = [
        f"{own}: {error}" for own in plan.trials if (error := folder.result(own.id).get("error"))
    ]
    played = " or ".join(sorted({group.task for group in groups} - {""})) or task.env
    return report_looks(Folder(folder.path / "generalization"), curves, played, metric, failures)


def generalize_runs(
    runs: Sequence[str | Path],
    directory: str | Path | None = None,
    *,
    options: Mapping[str, Any] | None = None,
    episodes: int = EPISODES_A_LOOK,
) -> dict[str, Any]:
    """Test each run's last checkpoint. Runs that differ only in their seed are pooled."""
    players = [Player(Path(run)) for run in runs]
    tasks = [player.task(options=options) for player in players]
    if len(metrics := {_metric(task) for task in tasks}) != 1:
        raise UserError("give one or more runs, all endless or all standard")
    (metric,) = metrics
    folder = Folder(directory or Path(runs[0], "generalization"))
    folder.require_room("holds other files: choose another --dir", mark=RESULT_FILE)
    played = sorted(set(map(task_name, tasks)))
    names: dict[str, str] = {}
    curves: dict[str, list[Curve]] = {}
    for player, task in zip(players, tasks, strict=True):
        assert player.run is not None
        config, steps = player.run.config(), player.run.trained.steps
        scores = score_variations(player, task, EVERY_LOOK, episodes, config.seed, DEFAULT_CAP)
        alike = repr((dataclasses.replace(config, seed=0), steps))
        label = f"{player.name} on {task_name(task)}" if len(played) > 1 else player.name
        marks = {" (privileged)": player.privileged, " (fails check_core)": player.run.core_fault}
        name = names.setdefault(alike, label + "".join(own for own in marks if marks[own]))
        by_look = {look: figures[metric] for look, figures in scores.items()}
        curves.setdefault(name, []).append({steps: by_look})
    return report_looks(folder, curves, " or ".join(played), metric, [])


def _metric(task: Task) -> str:
    if not task.is_ours or "vector" in (task.obs_type, task.env_args.get("obs_type")):
        raise UserError("looks change the pictures of our own ids: use obs_type rgb or grayscale")
    return headline_figure([task])
