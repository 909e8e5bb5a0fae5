"""A report's curves, intervals, lines and heat maps, as PNG bytes."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from endless_hero.train.reports.plots import (
    add_legend,
    as_png,
    new_figure,
    plot_with_band,
)
from endless_hero.train.reports.statistics import bootstrap_interval, interquartile_mean
from endless_hero.train.reports.style import GUIDE_COLOUR, PLAYER_COLOUR, shorten
from endless_hero.train.studies.sweeps.results import Group

MOST_CURVES, MOST_INTERVALS, MOST_CELLS_A_SIDE = 10, 40, 20
MOST_LINES, MOST_POINTS_A_LINE, POOLED_POINTS = 10, 20, 6
LONGEST_LABEL = 70
LOG_SCALE_BELOW = 0.35


def _best(groups: Sequence[Group], metric: str, count: int) -> tuple[list[Group], str]:
    """At most so many groups, in their own order, and what a title must say about the choice."""
    ranked = sorted(groups, key=lambda group: -interquartile_mean(group.scores(metric)))
    kept = set(map(id, ranked[:count]))
    note = f", the best {count} of {len(groups)}" * (len(groups) > count)
    return [group for group in groups if id(group) in kept], note


def curves_plot(groups: Sequence[Group], metric: str, threshold: float | None, name: str) -> bytes:
    groups, note = _best(groups, metric, MOST_CURVES)
    figure = new_figure(8, 4.4 + 0.1 * len(groups), f"{name}: on the target task{note}")
    axes = figure.subplots()
    lines = []
    for group in groups:
        curves = group.curves(metric)
        middle = interquartile_mean(list(curves.values()))
        low, high = zip(*map(bootstrap_interval, curves.values()), strict=True)
        lines.append(plot_with_band(axes, list(curves), middle, low, high, marker=""))
    if threshold is not None:
        axes.axhline(threshold, color=GUIDE_COLOUR, linestyle="--", linewidth=1)
    axes.set(xlabel="env steps", ylabel=f"{metric}: IQM and 95% interval", xlim=(0, None))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    _name_lines(figure, lines, groups)
    return as_png(figure)


def _name_lines(figure: Any, lines: Sequence[Any], groups: Sequence[Group]) -> None:
    labels = [shorten(group.label, LONGEST_LABEL) for group in groups]
    add_legend(figure, lines, labels, ncols=max(1, min(4, 90 // (max(map(len, labels)) + 6))))


def intervals_plot(groups: Sequence[Group], metric: str, name: str) -> bytes:
    groups, note = _best(groups, metric, MOST_INTERVALS)
    figure = new_figure(8, 1.2 + 0.32 * len(groups), f"{name}: final {metric}{note}")
    axes = figure.subplots()
    for row, group in enumerate(groups):
        scores = group.scores(metric)
        axes.hlines(row, *bootstrap_interval(scores), color=PLAYER_COLOUR, alpha=0.3, linewidth=10)
        axes.plot(scores, [row] * len(scores), ".", color=GUIDE_COLOUR, markersize=4)
        axes.plot(interquartile_mean(scores), row, "|", color=PLAYER_COLOUR, markersize=14, mew=2)
    labels = [shorten(group.label, LONGEST_LABEL) for group in groups]
    axes.set_yticks(range(len(groups)), labels, parse_math=False, fontsize=9)
    axes.set(xlabel="IQM, its 95% interval, and each seed", ylim=(len(groups) - 0.5, -0.5))
    return as_png(figure)


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)


def numbers_on(groups: Sequence[Group], axis: str) -> list[float]:
    """The different numbers that an axis takes, in order."""
    return sorted({own.point[axis] for own in groups if _is_number(own.point.get(axis))})


def _lines_along(groups: Sequence[Group], axis: str) -> tuple[list[Group], bool]:
    """The trials of each line, and whether they pool other numeric axes.

    They do if there would be too many lines, or lone points, as in a random search.
    """

    def gather(pooling: bool) -> list[Group]:
        lines: dict[str, Group] = {}
        for group in groups:
            rest = {
                name: value
                for name, value in group.point.items()
                if name != axis and not (pooling and _is_number(value))
            }
            lines.setdefault(repr(rest), Group(rest)).trials.extend(group.finished)
        return list(lines.values())

    apart, pooled = gather(False), gather(True)
    fits = len(apart) <= MOST_LINES and len(apart) < len(groups)
    return (apart, False) if fits else (pooled, len(pooled) < len(apart))


def line_plot(groups: Sequence[Group], metric: str, threshold: float | None, axis: str) -> bytes:
    """The final scores along a numeric axis, with a line for each place on the other axes."""
    groups = [group for group in groups if _is_number(group.point.get(axis))]
    values = numbers_on(groups, axis)
    many = len(values) > MOST_POINTS_A_LINE
    parts = np.array_split(np.array(values, float), POOLED_POINTS if many else len(values))
    place_of = {value: float(np.median(part)) for part in parts for value in part}
    series, pooled = _lines_along(groups, axis)
    series, note = _best(series, metric, MOST_LINES)
    note += ", pooling the other numeric axes" * pooled
    figure = new_figure(8, 4.4 + 0.1 * len(series), f"Final {metric} along {axis}{note}")
    axes = figure.subplots()
    lines = []
    for line in series:
        dots = [
            (float(trial["point"][axis]), trial["figures"][metric])
            for trial in line.trials
            if metric in trial["figures"]
        ]
        scores = defaultdict(list)
        for value, score in sorted(dots):
            scores[place_of[value]].append(score)
        middle = [interquartile_mean(own) for own in scores.values()]
        low, high = zip(*map(bootstrap_interval, scores.values()), strict=True)
        lines.append(plot_with_band(axes, list(scores), middle, low, high))
        axes.plot(*zip(*dots, strict=True), ".", color=lines[-1].get_color(), alpha=0.4, ms=3)
    if threshold is not None:
        axes.axhline(threshold, color=GUIDE_COLOUR, linestyle="--", linewidth=1)
    # Values that crowd at the low end were chosen as ratios.
    if values[0] > 0 and np.median(values) < values[-1] * LOG_SCALE_BELOW:
        axes.set_xscale("log")
    if len(values) <= MOST_LINES:
        axes.set_xticks(values, [f"{value:,.10g}" for value in values])
        axes.minorticks_off()
    axes.set_xlabel(axis, parse_math=False)
    axes.set_ylabel(f"{metric}: IQM, 95% interval and each seed", parse_math=False)
    if len(series) > 1 or series[0].point or series[0].privileged:
        _name_lines(figure, lines, series)
    return as_png(figure)


def _bins(values: Sequence[Any]) -> dict[str, str]:
    """Each value's row or column, in order. A random search's many numbers share a few."""
    distinct = list({repr(value): value for value in values}.values())
    numeric = all(isinstance(value, int | float) for value in distinct)
    distinct = sorted(distinct) if numeric else distinct
    if len(distinct) <= MOST_CELLS_A_SIDE or not numeric:
        return {repr(value): shorten(value, 24) for value in distinct}
    parts = np.array_split(np.arange(len(distinct)), math.isqrt(MOST_CELLS_A_SIDE))
    return {
        repr(distinct[place]): f"{distinct[part[0]]:.3g} to {distinct[part[-1]]:.3g}"
        for part in parts
        for place in part
    }


def heat_map(groups: Sequence[Group], metric: str, down: str, across: str) -> bytes:
    """Each cell pools the trials at all values of the other axes."""
    groups = [group for group in groups if group.point.keys() >= {down, across}]
    row_of, column_of = (_bins([group.point[axis] for group in groups]) for axis in (down, across))
    rows, columns = (list(dict.fromkeys(bins.values())) for bins in (row_of, column_of))
    scores: dict[tuple[int, int], list[float]] = defaultdict(list)
    for group in groups:
        row, column = row_of[repr(group.point[down])], column_of[repr(group.point[across])]
        scores[rows.index(row), columns.index(column)] += group.scores(metric)
    cells = np.full((len(rows), len(columns)), np.nan)
    for cell, own in scores.items():
        cells[cell] = interquartile_mean(own)
    label = " (some trained on ground_truth)" * any(group.privileged for group in groups)
    size = min(20, 3.6 + 0.65 * len(columns)), min(20, 1.9 + 0.4 * len(rows))
    figure = new_figure(*size, f"IQM of {metric}{label}")
    axes = figure.subplots()
    image = axes.imshow(cells, aspect="auto")
    figure.colorbar(image)
    bright = np.nanmin(cells) + 0.6 * (np.nanmax(cells) - np.nanmin(cells))
    for y, x in scores:
        colour = "black" if cells[y, x] > bright else "white"
        axes.text(x, y, f"{cells[y, x]:.3g}", ha="center", va="center", color=colour, fontsize=9)
    axes.set_xticks(range(len(columns)), columns, parse_math=False, rotation=30, ha="right")
    axes.set_yticks(range(len(rows)), rows, parse_math=False)
    axes.set_xlabel(across, parse_math=False)
    axes.set_ylabel(down, parse_math=False)
    return as_png(figure)
