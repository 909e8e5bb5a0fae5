"""A sweep's report: tables in Markdown and CSV, and plots, in the folder `report`."""

import itertools
import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from endless_hero.checks import Number, UserError, check, check_name
from endless_hero.train.figures import headline_figure
from endless_hero.train.folders.folder import Folder
from endless_hero.train.games import Task
from endless_hero.train.reports.tables import csv_table, markdown_table, markdown_text
from endless_hero.train.studies.sweeps.report_plots import (
    curves_plot,
    heat_map,
    intervals_plot,
    line_plot,
    numbers_on,
)
from endless_hero.train.studies.sweeps.results import Group, read_results, steps_to_reach

MOST_HEAT_MAPS = 6


def report(
    directory: str | Path,
    *,
    metric: str | None = None,
    threshold: float | None = None,
    heat_axes: Sequence[str] | None = None,
) -> dict[str, Any]:
    """Report on a sweep, finished or not, or on a folder of runs. Replaces the last report."""
    record, groups = read_results(Path(directory))
    trials = [trial for group in groups for trial in group.trials]
    names = list(dict.fromkeys(name for trial in trials for name in trial.get("figures", ())))
    if metric in (None, record["metric"]) and threshold is None:
        threshold = record["threshold"]
    metric = metric or record["metric"] or _default_metric(trials, names)
    if names:
        check_name("metric", metric, names)
    if threshold is not None:
        threshold = check("threshold", threshold, Number(-1_000_000_000, 1_000_000_000))
    result = {
        "name": record["name"],
        "metric": metric,
        "threshold": threshold,
        "axes": list(dict.fromkeys(name for group in groups for name in group.point)),
        "rows": [group.summary(metric, threshold) for group in groups],
        "finished": sum("figures" in trial for trial in trials),
        "unfinished": sum(not trial.keys() & {"figures", "error"} for trial in trials),
        "failures": [
            {"id": own["id"], "point": own["point"], "seed": own["settings"]["seed"]}
            | {"error": own["error"]}
            for own in trials
            if "error" in own
        ],
    }
    plots = dict(_plots([own for own in groups if own.scores(metric)], result, heat_axes))
    files = {
        "report.md": _markdown(result, list(plots)).encode(),
        "table.csv": _groups_csv(result),
        "trials.csv": _trials_csv(trials, names, result),
        **plots,
    }
    folder = Folder(Path(directory, "report"))
    with folder.claimed():
        for pattern in ("heat-map-[0-9].png", "line-[0-9].png", "line-[0-9][0-9].png"):
            for stale in folder.path.glob(pattern):
                stale.unlink()
        return result | {"files": [str(folder.write(*item)) for item in files.items()]}


def _default_metric(trials: Sequence[Mapping[str, Any]], names: Sequence[str]) -> str:
    given = (trial["settings"] for trial in trials)
    tasks = [
        Task(own.get("env", "Hero-v0"), None, own.get("options", {}), own.get("env_args", {}))
        for own in given
    ]
    return headline_figure(tasks, names)


def _plots(
    groups: Sequence[Group], result: Mapping[str, Any], heat_axes: Sequence[str] | None
) -> Iterator[tuple[str, bytes]]:
    metric, name = result["metric"], result["name"]
    for axis in heat_axes or ():
        check_name("axis", axis, result["axes"])
    if not groups:
        return
    if with_curves := [group for group in groups if group.curves(metric)]:
        yield "curves.png", curves_plot(with_curves, metric, result["threshold"], name)
    yield "intervals.png", intervals_plot(groups, metric, name)
    numeric = [axis for axis in result["axes"] if len(numbers_on(groups, axis)) > 1]
    for number, axis in enumerate(numeric, 1):
        yield f"line-{number}.png", line_plot(groups, metric, result["threshold"], axis)
    pairs = [
        pair
        for pair in itertools.combinations(heat_axes or result["axes"], 2)
        if heat_axes or all(_varies(groups, axis, pair) for axis in pair)
    ]
    for number, pair in enumerate(pairs[:MOST_HEAT_MAPS], 1):
        if not any(group.point.keys() >= set(pair) for group in groups):
            raise UserError(f"no finished trial has both {' and '.join(pair)}")
        yield f"heat-map-{number}.png", heat_map(groups, metric, *pair)


def _varies(groups: Sequence[Group], axis: str, pair: Sequence[str]) -> bool:
    return len({repr(own.point[axis]) for own in groups if own.point.keys() >= set(pair)}) > 1


def _cell(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict | bool) else value


def _groups_csv(result: Mapping[str, Any]) -> bytes:
    axes, columns = result["axes"], [key for key in result["rows"][0] if key != "point"]
    return csv_table(
        [*axes, "metric", *columns],
        (
            [_cell(value) for value in (*map(row["point"].get, axes), result["metric"])]
            + [_cell(row[key]) for key in columns]
            for row in result["rows"]
        ),
    )


def _trials_csv(
    trials: Sequence[Mapping[str, Any]], names: Sequence[str], result: Mapping[str, Any]
) -> bytes:
    axes, threshold = result["axes"], result["threshold"]
    return csv_table(
        ["trial", *axes, "seed", *names, "steps_to_threshold", "privileged", "error"],
        (
            [
                f"trials/{trial['id']}" if "format" in trial else trial["id"],
                *(_cell(trial["point"].get(axis)) for axis in axes),
                trial["settings"]["seed"],
                *map(trial.get("figures", {}).get, names),
                None if threshold is None else steps_to_reach(trial, result["metric"], threshold),
                _cell(trial.get("privileged")),
                trial.get("error"),
            ]
            for trial in trials
        ),
    )


def table_text(result: Mapping[str, Any]) -> tuple[list[str], list[list[str]]]:
    """The header and the rows of the table that people read."""
    axes, threshold = result["axes"], result["threshold"]
    header = [*axes, "seeds", f"{result['metric']}, IQM", "95% interval"]
    if threshold is not None:
        header += [f"reached {threshold:g}", "median steps to it"]
    rows = []
    for row in result["rows"]:
        cells = [str(_cell(row["point"].get(axis, "-"))) for axis in axes]
        cells.append(str(row["seeds"]) + f" ({row['failed']} failed)" * (row["failed"] > 0))
        label = " (trained on ground_truth)" * row["privileged"]
        cells.append("-" if row["iqm"] is None else f"{row['iqm']:,.3f}{label}")
        cells.append("-" if row["low"] is None else f"{row['low']:,.3f} to {row['high']:,.3f}")
        if threshold is not None:
            cells.append(f"{row['reached']} of {row['seeds']}")
            cells.append(f"{row['median_steps']:,}" if row["median_steps"] else "-")
        rows.append(cells)
    return header, rows


def _markdown(result: Mapping[str, Any], plots: Sequence[str]) -> str:
    parts = [f"# {markdown_text(result['name'])}\n", markdown_table(*table_text(result))]
    parts.append(
        "IQM is the interquartile mean over seeds, and its interval a percentile bootstrap's.\n"
    )
    if result["unfinished"]:
        parts.append(f"{result['unfinished']} trials have not ended.\n")
    parts += [f"![{name.removesuffix('.png')}]({name})\n" for name in plots]
    if failures := result["failures"]:
        rows = (
            [own["id"], Group(own["point"]).label, str(own["seed"]), own["error"]]
            for own in failures
        )
        parts += ["## Failed trials\n", markdown_table(["trial", "point", "seed", "error"], rows)]
    return "\n".join(parts)
