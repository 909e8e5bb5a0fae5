"""The results in a sweep's folder, or in a folder of runs, gathered over seeds."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean, median_low
from typing import Any

from endless_hero.checks import UserError
from endless_hero.curricula.mix import describe_options
from endless_hero.options import OPTIONS
from endless_hero.train.folders.run_folder import RunFolder
from endless_hero.train.games import Task
from endless_hero.train.jobs.trials import result_of_run
from endless_hero.train.reports.statistics import bootstrap_interval, interquartile_mean
from endless_hero.train.studies.sweeps.sweep_folder import SweepFolder

Point = dict[str, Any]
Result = dict[str, Any]
"""A trial's id, path, point and settings, with its figures or its error if it has ended."""


@dataclass
class Group:
    """The trials at one point."""

    point: Point
    trials: list[Result] = field(default_factory=list)

    @property
    def finished(self) -> list[Result]:
        return [trial for trial in self.trials if "figures" in trial]

    @property
    def failed(self) -> int:
        return sum("error" in trial for trial in self.trials)

    @property
    def task(self) -> str:
        return " or ".join(sorted({task_name(task_of(trial)) for trial in self.finished}))

    @property
    def marks(self) -> str:
        """What must be said wherever its score is shown."""
        count, unended = len(self.trials), len(self.trials) - len(self.finished) - self.failed
        marks = {
            "privileged": any(trial.get("privileged") for trial in self.trials),
            "fails check_core": any(trial.get("core_fault") for trial in self.trials),
            f"{self.failed} of {count} failed": self.failed,
            f"{unended} of {count} unfinished": unended,
        }
        return ", ".join(mark for mark, applies in marks.items() if applies)

    @property
    def label(self) -> str:
        short = {name.rpartition(".")[2]: value for name, value in self.point.items()}
        name = describe_options(short if len(short) == len(self.point) else self.point)
        return (name.removeprefix("arm=") or "all") + (f" ({self.marks})" if self.marks else "")

    def scores(self, metric: str) -> list[float]:
        return [trial["figures"][metric] for trial in self.finished if metric in trial["figures"]]

    def curves(self, metric: str) -> list[dict[int, float]]:
        """Each seed's values, by step."""
        rows = (trial["curve"] for trial in self.finished)
        return [{row["step"]: row[metric] for row in own if metric in row} for own in rows]

    def forgetting(self, metric: str) -> float | None:
        """How far a seed's last value is below its best, as the IQM over seeds."""
        curves = [[*curve.values()] for curve in self.curves(metric) if curve]
        return float(interquartile_mean([max(own) - own[-1] for own in curves])) if curves else None

    def summary(self, metric: str, threshold: float | None) -> dict[str, Any]:
        scores = self.scores(metric)
        low, high = bootstrap_interval(scores) if len(scores) > 1 else (None, None)
        summary = {
            "point": self.point,
            "privileged": any(trial["privileged"] for trial in self.finished),
            "seeds": len(scores),
            "failed": self.failed,
            "iqm": float(interquartile_mean(scores)) if scores else None,
            "low": low,
            "high": high,
            "mean": fmean(scores) if scores else None,
        }
        if threshold is not None:
            steps = [steps_to_reach(trial, metric, threshold) for trial in self.finished]
            steps += [None] * self.failed
            # The upper median, with seeds that never got there as the slowest.
            middle = -median_low([-(own or math.inf) for own in steps or [None]])
            summary["reached"] = sum(own is not None for own in steps)
            summary["median_steps"] = middle if math.isfinite(middle) else None
        return summary


def gather(trials: Iterable[Result], place: Callable[[Point], Point] = dict) -> list[Group]:
    """Trials pooled by the place that each one's point is given."""
    groups: dict[str, Group] = {}
    for trial in trials:
        point = place(trial["point"])
        groups.setdefault(repr(point), Group(point)).trials.append(trial)
    return list(groups.values())


def steps_to_reach(trial: Mapping[str, Any], metric: str, threshold: float) -> int | None:
    rows = trial.get("curve", ())
    return next((row["step"] for row in rows if row.get(metric, -math.inf) >= threshold), None)


def task_of(trial: Result) -> Task:
    """What it was scored on. Results of 0.2.0 do not say, but their runs do."""
    if "task" not in trial and (run := RunFolder(trial["path"])).summary_path.exists():
        trial["task"] = result_of_run(run)["task"]
    played = trial["settings"] | trial.get("task", {})
    tables = (played.get(name, {}) for name in ("options", "env_args"))
    # Without its module, which looking the id up would import.
    return Task(played.get("env", "Hero-v0").rpartition(":")[2], None, *tables)


def task_name(task: Task) -> str:
    """How the agent sees and strikes is no part of the task."""
    rules = {
        name: own for name, own in task.env_args.items() if name in OPTIONS or not task.is_ours
    }
    rules = {name: own for name, own in (rules | dict(task.options)).items() if name != "task_id"}
    return f"{task.env} {describe_options(dict(sorted(rules.items())))}".strip()


def add_logged(trial: Result, is_wanted: Callable[[str], bool]) -> set[str]:
    """Add a finished trial's logged metrics to its curve and figures. Returns all their names."""
    rows = RunFolder(trial["path"]).log.rows()
    for row in rows:
        if kept := {key: own for key, own in row.items() if is_wanted(key) and math.isfinite(own)}:
            trial["curve"].append({"step": row["step"], **kept})
            trial["figures"] |= kept
    return {key for row in rows for key in row}


def read_results(path: Path) -> tuple[dict[str, Any], list[Result]]:
    """The sweep's name, metric and threshold, and its trials in the file's order."""
    folder = SweepFolder(path)
    if not folder.record_path.exists():
        return {"name": path.resolve().name, "metric": None, "threshold": None}, _runs(path)
    record = folder.record()
    return record, [
        trial | folder.result(trial["id"]) | {"path": path / "trials" / trial["id"]}
        for trial in record["trials"]
    ]


def _runs(path: Path) -> list[Result]:
    """Each is placed by the settings in which they differ."""
    records = [*path.glob("run.json"), *sorted(path.glob("*/run.json"))]
    if not (runs := [RunFolder(record.parent) for record in records]):
        raise UserError(f"{path} holds neither a sweep nor a run")
    configs = [vars(run.config(keys=())) for run in runs]
    dotted = list(map(_dotted, configs))
    varied = [
        name
        for name in dict.fromkeys(name for config in dotted for name in config)
        if name != "seed" and not name.startswith(("wandb", "device")) and _varies(name, dotted)
    ]
    trials, seen = [], Counter[str]()
    for run, config, flat in zip(runs, configs, dotted, strict=True):
        point = {name: flat[name] for name in varied if name in flat}
        seen[key := repr((point, config["seed"]))] += 1
        point |= {"run": run.path.name} if seen[key] > 1 else {}  # a repeat is no further seed
        trial = {"id": run.path.name, "path": run.path, "point": point, "settings": config}
        trials.append(trial | (result_of_run(run) if run.is_finished else {}))
    return trials


def _varies(name: str, configs: Sequence[Mapping[str, Any]]) -> bool:
    """Runs store every argument of a core, so one that another core lacks is no difference."""
    if name.startswith(("algo_args.", "model_args.", "curriculum_args.")):
        configs = [config for config in configs if name in config]
    return any(config.get(name) != configs[0].get(name) for config in configs)


def _dotted(config: Mapping[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in config.items():
        table = isinstance(value, dict)
        flat |= {f"{name}.{key}": own for key, own in value.items()} if table else {name: value}
    return flat
