"""The report of a sweep, or of a folder of runs."""

import itertools
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from endless_hero.checks import Number, UserError, check, check_name
from endless_hero.train.figures import headline_figure
from endless_hero.train.reports.charts import GUIDE_COLOUR, Chart
from endless_hero.train.reports.tables import MISSING, Table, table_of
from endless_hero.train.reports.writer import Section, write_report
from endless_hero.train.studies.sweeps import report_plots as plots
from endless_hero.train.studies.sweeps.results import (
    Group,
    add_logged,
    gather,
    read_results,
    steps_to_reach,
    task_of,
)

MOST_HEAT_MAPS, MOST_PANELS = 6, 12
_TASK_AXES = ("env", "env_args", "options", "target")


def report(
    directory: str | Path,
    *,
    metric: str | None = None,
    threshold: float | None = None,
    heat_axes: Sequence[str] | None = None,
    out: str | Path | None = None,
) -> dict[str, Any]:
    """Report on a sweep, finished or not, or on a folder of runs. Replaces the last report.

    `metric` is a figure of the closing evaluation, or any key of the runs' logs.
    """
    record, trials = read_results(Path(directory))
    groups, finished = gather(trials), Group({}, trials).finished
    names = {name for trial in finished for name in trial["figures"]}
    if metric in (None, record["metric"]) and threshold is None:
        threshold = record["threshold"]
    if threshold is not None:
        threshold = check("threshold", threshold, Number(-1_000_000_000, 1_000_000_000))
    chosen = metric or record["metric"] or headline_figure([*map(task_of, finished)], names)
    on_a_stage = re.compile(f"eval/(?!target/).*/{re.escape(chosen.rpartition('/')[2])}").fullmatch
    is_logged = chosen not in names
    for trial in finished:
        names |= add_logged(
            trial, lambda key: bool(on_a_stage(key)) or (is_logged and key == chosen)
        )
    if names:
        check_name("metric", chosen, sorted(names))
    stages = dict.fromkeys(key for own in finished for key in own["figures"] if on_a_stage(key))
    axes = list(dict.fromkeys(name for group in groups for name in group.point))
    for axis in heat_axes or ():
        check_name("axis", axis, axes)
    result = {
        "name": record["name"],
        "metric": chosen,
        "threshold": threshold,
        "axes": axes,
        "rows": [group.summary(chosen, threshold) for group in groups],
        "tasks": [group.task for group in groups],
        "forgetting": [{key: group.forgetting(key) for key in stages} for group in groups],
        "finished": len(finished),
        "unfinished": sum(not trial.keys() & {"figures", "error"} for trial in trials),
        "failures": [
            {"id": own["id"], "point": own["point"], "seed": own["settings"]["seed"]}
            | {"error": own["error"]}
            for own in trials
            if "error" in own
        ],
    }
    rivals, table = _rivals(groups, chosen), _main_table(groups, result)
    tasks = {task for task in result["tasks"] if task}
    what = "The last value logged, in runs whose target is" if is_logged else "Scored on"
    where = next(iter(tasks)) if len(tasks) == 1 else "the task in its row"
    failures = [{key: str(own[key]) for key in own} for own in result["failures"]]
    sections = [
        Section(
            f"Final {chosen}",
            f"{what} {where}. IQM is the interquartile mean of the seeds that finished.",
            table,
            dict(_charts(rivals, result, heat_axes)) if rivals else {},
            printed=table,
        ),
        _forgetting(groups, rivals, result["forgetting"]),
        Section("Failed trials", "", table_of(failures)),
    ]
    data = {"table": _groups_csv(groups, result), "trials": _trials_csv(groups, result)}
    warnings = list(_warnings(groups, rivals))
    path = out or Path(directory, "report")
    return result | write_report(path, record["name"], warnings, sections, data)


def _rivals(groups: Sequence[Group], metric: str) -> dict[str, list[Group]]:
    """Points are ranked together if they share a task, or if axes that set the task explain it."""
    scored = [group for group in groups if group.scores(metric)]
    by_task: dict[str, list[Group]] = {}
    tasks_at: dict[str, set[str]] = {}
    for group in scored:
        by_task.setdefault(group.task, []).append(group)
        swept = {n: own for n, own in group.point.items() if n.partition(".")[0] in _TASK_AXES}
        tasks_at.setdefault(repr(swept), set()).add(group.task)
    if len(by_task) > 1 and all(len(tasks) == 1 for tasks in tasks_at.values()):
        return {"Each point on the task that it sets": scored}
    return by_task


def _warnings(groups: Sequence[Group], rivals: plots.Rivals) -> Iterator[str]:
    if len(rivals) > 1:
        yield f"These were scored on {len(rivals)} different tasks: compare within a task only."
    if len(rivals) > MOST_PANELS:
        yield f"The charts show the first {MOST_PANELS} tasks."
    trials = [trial for group in groups for trial in group.trials]
    if any(trial.get("privileged") for trial in trials):
        yield "A privileged player read ground_truth, or was trained on it."
    if any(trial.get("seen") for trial in trials):
        yield "A player was scored on its training songs, and may do worse on others."
    for fault in sorted({trial["core_fault"] for trial in trials if trial.get("core_fault")}):
        yield f"A core fails check_core, so its results may be false: {fault}."
    if lacking := sum("figures" not in trial for trial in trials):
        yield f"{lacking} of {len(trials)} trials failed or have not ended, and are in no score."


def _charts(
    rivals: plots.Rivals, result: Mapping[str, Any], heat_axes: Sequence[str] | None
) -> Iterator[tuple[str, Chart]]:
    metric, rivals = result["metric"], dict(itertools.islice(rivals.items(), MOST_PANELS))
    groups = [group for own in rivals.values() for group in own]
    lines = {}
    if any(any(group.curves(metric)) for group in groups):
        lines["curves"] = plots.curves_plot({task: (own, metric) for task, own in rivals.items()})
    numeric = [axis for axis in result["axes"] if len(plots.numbers_on(groups, axis)) > 1]
    for number, axis in enumerate(numeric, 1):
        lines[f"line-{number}"] = plots.line_plot(rivals, metric, axis)
    for chart in lines.values() if result["threshold"] is not None else ():
        for axes in chart.panels:
            axes.axhline(result["threshold"], color=GUIDE_COLOUR, linestyle="--", linewidth=1)
    yield "intervals", plots.intervals_plot(rivals, metric)
    yield from lines.items()
    pairs = []
    for pair in itertools.combinations(heat_axes or result["axes"], 2):
        points = [group.point for group in groups if group.point.keys() >= set(pair)]
        if heat_axes and not points:
            raise UserError(f"no finished trial has both {' and '.join(pair)}")
        if heat_axes or all(len({repr(own[axis]) for own in points}) > 1 for axis in pair):
            pairs.append(pair)
    for number, pair in enumerate(pairs[:MOST_HEAT_MAPS], 1):
        yield f"heat-map-{number}", plots.heat_map(rivals, metric, *pair)


def _forgetting(
    groups: Sequence[Group], rivals: plots.Rivals, drops: Sequence[Mapping[str, float | None]]
) -> Section:
    if not (stages := list(drops[0])[:MOST_PANELS]):
        return Section("Forgetting")
    rows = [
        [group.label, *(MISSING if own[key] is None else f"{own[key]:.3f}" for key in stages)]
        for group, own in zip(groups, drops, strict=True)
    ]
    panels = [
        (f"{key}, with the target {task}" if len(rivals) > 1 else key, (own, key))
        for task, own in rivals.items()
        for key in stages
        if any(group.scores(key) for group in own)
    ]
    return Section(
        "Forgetting",
        f"How far the last score on each of up to {MOST_PANELS} stages is below the run's best "
        "there, as the IQM over seeds. Noise alone makes it a little above 0.",
        Table(["", *stages], rows),
        {"forgetting": plots.curves_plot(dict(panels[:MOST_PANELS]))} if panels else {},
    )


def _cell(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict | bool) else value


def _main_table(groups: Sequence[Group], result: Mapping[str, Any]) -> Table:
    axes, threshold, rows = result["axes"], result["threshold"], []
    for group, row in zip(groups, result["rows"], strict=True):
        cells = {"task": group.task} if len({*result["tasks"]} - {""}) > 1 else {}
        cells["seeds"] = str(row["seeds"]) + (f" ({group.marks})" if group.marks else "")
        cells[f"{result['metric']}, IQM"] = MISSING if row["iqm"] is None else f"{row['iqm']:,.3f}"
        spread = MISSING if row["low"] is None else f"{row['low']:,.3f} to {row['high']:,.3f}"
        cells["95% interval"] = spread
        if threshold is not None:
            steps = row["median_steps"]
            cells[f"reached {threshold:g}"] = f"{row['reached']} of {row['seeds'] + row['failed']}"
            cells["median steps to it"] = f"{steps:,}" if steps else MISSING
        rows.append([*(str(_cell(group.point.get(own, MISSING))) for own in axes), *cells.values()])
    return Table([*axes, *cells], rows)


def _groups_csv(groups: Sequence[Group], result: Mapping[str, Any]) -> Table:
    axes, rows = result["axes"], []
    for group, row, drops in zip(groups, result["rows"], result["forgetting"], strict=True):
        cells = {"metric": result["metric"], **row, "scored_on": group.task, "marks": group.marks}
        cells |= {f"forgetting {key}": drop for key, drop in drops.items()}
        rows.append([*map(_cell, [*map(cells.pop("point").get, axes), *cells.values()])])
    return Table([*axes, *cells], rows)


def _trials_csv(groups: Sequence[Group], result: Mapping[str, Any]) -> Table:
    axes, metric, threshold = result["axes"], result["metric"], result["threshold"]
    names = {name: None for group in groups for own in group.finished for name in own["figures"]}
    marks = "privileged", "core_fault", "error"
    rows = [
        [
            f"trials/{trial['id']}" if "format" in trial else trial["id"],
            *(_cell(group.point.get(axis)) for axis in axes),
            trial["settings"]["seed"],
            *map(trial.get("figures", {}).get, names),
            None if threshold is None else steps_to_reach(trial, metric, threshold),
            group.task,
            *(_cell(trial.get(key)) for key in marks),
        ]
        for group in groups
        for trial in group.trials
    ]
    return Table(["trial", *axes, "seed", *names, "steps_to_threshold", "scored_on", *marks], rows)
