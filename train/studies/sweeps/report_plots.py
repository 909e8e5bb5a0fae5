"""A sweep's curves, intervals, lines and heat maps. Each has a panel for each set of rivals."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from endless_hero.train.reports.charts import (
    GUIDE_COLOUR,
    STEPS,
    Chart,
    interval,
    name_rows,
    wrapped,
)
from endless_hero.train.reports.statistics import bootstrap_interval, interquartile_mean
from endless_hero.train.studies.sweeps.results import Group, Point, Result, gather

Rivals = Mapping[str, Sequence[Group]]
"""Points that may be ranked and pooled together, by what they were scored on."""

MOST_LINES, MOST_INTERVALS, CURVE_POINTS = 10, 40, 50
MOST_VALUES, POOLED_VALUES = 20, 6
LOG_SCALE_BELOW = 0.35


def _estimate(scores: Sequence[float]) -> tuple[float, float, float]:
    return interquartile_mean(scores), *bootstrap_interval(scores)


def _best(axes: Any, groups: Sequence[Group], metric: str, count: int) -> list[Group]:
    """At most so many, in their own order. Surviving seeds do not outrank a point without loss."""
    scored = [group for group in groups if group.scores(metric)]
    ranked = sorted(scored, key=lambda own: (own.failed, -interquartile_mean(own.scores(metric))))
    if len(scored) > count:
        axes.set_title(f"{axes.get_title()}: the best {count} of {len(scored)}", fontsize=10)
    return [group for group in scored if any(group is own for own in ranked[:count])]


def _trials(groups: Sequence[Group], *axes: str) -> list[Result]:
    return [trial for own in groups if own.point.keys() >= set(axes) for trial in own.trials]


def curves_plot(panels: Mapping[str, tuple[Sequence[Group], str]]) -> Chart:
    """`panels` has each heading's points, and the metric to draw for them."""
    chart = Chart("During training: IQM and 95% interval", [*panels], panel_size=(10, 3.4))
    for axes, (groups, metric) in zip(chart.panels, panels.values(), strict=True):
        for group in _best(axes, groups, metric, MOST_LINES):
            curves = group.curves(metric)
            steps = sorted(set.intersection(*map(set, curves)))
            steps = steps[:: -1 - len(steps) // CURVE_POINTS][::-1]
            points = ((step, *_estimate([own[step] for own in curves])) for step in steps)
            chart.line(axes, group.label, points)
        axes.set(xlabel=STEPS, ylabel=wrapped(metric))
    return chart


def intervals_plot(rivals: Rivals, metric: str) -> Chart:
    height = 0.8 + 0.34 * min(MOST_INTERVALS, max(map(len, rivals.values())))
    chart = Chart(f"Final {metric}: IQM, 95% interval and each seed", [*rivals], 1, (9, height))
    for axes, groups in zip(chart.panels, rivals.values(), strict=True):
        best = _best(axes, groups, metric, MOST_INTERVALS)
        for row, group in enumerate(best):
            interval(axes, row, _estimate(scores := group.scores(metric)))
            axes.plot(scores, [row] * len(scores), ".", color=GUIDE_COLOUR, markersize=4)
        name_rows(axes, [group.label for group in best])
    return chart


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)


def numbers_on(groups: Sequence[Group], axis: str) -> list[float]:
    """The different numbers that an axis takes, in order."""
    return sorted({own.point[axis] for own in groups if _is_number(own.point.get(axis))})


def _bins(groups: Sequence[Group], axis: str) -> dict[float, list[float]]:
    """For each number on an axis, those that it is drawn with. A random search has too many."""
    values = numbers_on(groups, axis)
    parts = np.array_split(values, POOLED_VALUES) if len(values) > MOST_VALUES else zip(values)
    return {value: list(part) for part in parts for value in part}


def line_plot(rivals: Rivals, metric: str, axis: str) -> Chart:
    """The final scores along a numeric axis, with a line for each place on the other axes."""
    chart = Chart(f"Final {metric}: IQM, 95% interval and each seed", [*rivals], xlabel=axis)
    for axes, groups in zip(chart.panels, rivals.values(), strict=True):
        groups = [group for group in groups if _is_number(group.point.get(axis))]
        trials, bins = _trials(groups), _bins(groups, axis)
        lines = gather(trials, lambda point: {n: own for n, own in point.items() if n != axis})
        pooled = gather(trials, lambda point: {n: v for n, v in point.items() if not _is_number(v)})
        if len(pooled) < len(lines) and (len(lines) > MOST_LINES or len(lines) == len(groups)):
            lines = pooled
            axes.set_title(f"{axes.get_title()}, pooling the other numeric axes", fontsize=10)
        for line in _best(axes, lines, metric, MOST_LINES):
            scored = [trial for trial in line.finished if metric in trial["figures"]]
            dots = np.array([(own["point"][axis], own["figures"][metric]) for own in scored])
            places = np.array([np.median(bins[value]) for value in dots[:, 0]])
            points = ((own, *_estimate(dots[places == own, 1])) for own in np.unique(places))
            axes.plot(*dots.T, ".", color=chart.line(axes, line.label, points), alpha=0.4, ms=3)
        # Values that crowd at the low end were chosen as ratios.
        if (values := [*bins]) and 0 < values[0] < np.median(values) < values[-1] * LOG_SCALE_BELOW:
            axes.set_xscale("log")
        ticks = values[:: 1 + (len(values) - 1) // MOST_LINES or 1]
        axes.set_xticks(ticks, [f"{value:,.10g}" for value in ticks])
        axes.minorticks_off()
    return chart


def heat_map(rivals: Rivals, metric: str, down: str, across: str) -> Chart:
    """Each cell pools the trials at all values of the other axes."""
    everyone = [group for groups in rivals.values() for group in groups]
    bins = {axis: _bins(everyone, axis) for axis in (down, across)}

    def cell_of(point: Point) -> Point:
        parts = {n: bins[n][point[n]] if _is_number(point[n]) else [point[n]] for n in bins}
        return {n: f"{v[0]:.3g} to {v[-1]:.3g}" if v[1:] else str(v[0]) for n, v in parts.items()}

    def names(axis: str) -> list[str]:
        points = [trial["point"] for trial in _trials(everyone, down, across)]
        points.sort(key=lambda own: own[axis] if _is_number(own[axis]) else math.inf)
        return list(dict.fromkeys(cell_of(point)[axis] for point in points))

    rows, columns = names(down), names(across)
    size = min(20, 5 + 0.65 * len(columns)), min(20, 1.5 + 0.4 * len(rows))
    marked = ". A ! has a mark in the table" if any(group.marks for group in everyone) else ""
    chart = Chart(f"IQM of {metric}{marked}", [*rivals], 1, size, xlabel=across, ylabel=down)
    for axes, groups in zip(chart.panels, rivals.values(), strict=True):
        grid = np.full((len(rows), len(columns)), np.nan)
        for cell in gather(_trials(groups, down, across), cell_of):
            y, x = rows.index(cell.point[down]), columns.index(cell.point[across])
            grid[y, x] = interquartile_mean(cell.scores(metric) or [np.nan])
            words = f"{grid[y, x]:.3g}".replace("nan", "-") + ("!" if cell.marks else "")
            box = {"color": "white", "alpha": 0.7, "pad": 1}
            axes.text(x, y, words, ha="center", va="center", fontsize=9, bbox=box)
        chart.figure.colorbar(axes.imshow(grid, aspect="auto"))
        axes.set_xticks(range(len(columns)), [*map(wrapped, columns)], rotation=30, ha="right")
        name_rows(axes, rows)
    return chart
