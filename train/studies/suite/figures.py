"""A report's three charts: the radar, reach against steps, and every seed's reach."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from endless_hero.suite.protocol import NAME, doublings
from endless_hero.suite.skills import SKILLS
from endless_hero.train.reports.charts import GUIDE_COLOUR, STEPS, Chart, interval, name_rows
from endless_hero.train.studies.suite.comparing import Row

# A built-in core has the same colour in every report.
_REFERENCE_COLOURS = {
    "mlp": GUIDE_COLOUR,
    "gru": "#0072b2",
    "lstm": "#56b4e9",
    "transformer": "#e69f00",
    "mingru": "#b5a800",
    "lru": "#009e73",
    "filter": "#cc79a7",
    "deltanet": "#d55e00",
    "tape": "#9467bd",
}
_OWN_COLOURS = ("#000000", "#1a237e", "#8c1d18", "#004d40", "#7a5230")
_DASHES = ("-", "--", ":", "-.")
_HEADINGS = [f"{skill.name} ({skill.unit})" for skill in SKILLS.values()]
CURVE_POINTS = 51


def _styled(rows: Sequence[Row]) -> Iterator[tuple[Row, dict[str, Any]]]:
    """The user's own entrants are dark, thick and in front."""
    own = zip(itertools.cycle(_OWN_COLOURS), itertools.cycle(_DASHES))
    repeats = {name: itertools.cycle(_DASHES) for name in _REFERENCE_COLOURS}
    for row in rows:
        if row["reference"]:
            yield row, {"color": _REFERENCE_COLOURS[row["name"]], "ls": next(repeats[row["name"]])}
        else:
            colour, dashes = next(own)
            yield row, {"color": colour, "ls": dashes, "linewidth": 2.8, "zorder": 3}


def _cells(rows: Sequence[Row], skill: str) -> list[Row]:
    return [row["skills"][skill] for row in rows if skill in row["skills"]]


def radar(rows: Sequence[Row]) -> Chart:
    chart = Chart(f"{NAME}: median reach, on log scales", panel_size=(9, 5), projection="polar")
    (axes,) = chart.panels
    angles = dict(zip(SKILLS, np.linspace(0, 2 * np.pi, len(SKILLS), endpoint=False), strict=True))
    rims = {name: max([1, *(cell["median"] for cell in _cells(rows, name))]) for name in SKILLS}
    for row, style in _styled(rows):
        medians = {name: row["skills"].get(name, {}).get("median", np.nan) for name in SKILLS}
        points = [(angles[own], doublings(medians[own]) / doublings(rims[own])) for own in SKILLS]
        chart.line(axes, row["label"], [*points, points[0]], **style)
    names = [f"{name}\n{rims[name]:g} {skill.unit}" for name, skill in SKILLS.items()]
    axes.set(theta_offset=np.pi / 2, theta_direction=-1, ylim=(0, 1.04), frame_on=False)
    axes.set_xticks(list(angles.values()), names)
    axes.set_yticks([0.25, 0.5, 0.75, 1], [])
    axes.tick_params(axis="x", pad=14)
    return chart


def _mark_sizes(axis: Any, cells: Sequence[Row]) -> tuple[float, float]:
    """Ticks on the scale of `score`. Returns the axis's limits."""
    highest = max([1, *(reach for cell in cells for reach in cell["reach"])])
    powers = range(0, int(doublings(highest)) + 1, 1 if highest <= 64 else 2)
    sizes = range(highest + 1) if highest <= 8 else [0, *(2**power for power in powers)]
    axis.set_ticks(list(map(doublings, sizes)), list(map(str, sizes)))
    return -0.1, doublings(highest) + 0.2


def curves(rows: Sequence[Row]) -> Chart:
    title = "Reach against training steps: the median, and the range of seeds"
    chart = Chart(title, _HEADINGS, 4, (3, 3), xlabel=STEPS)
    for name, axes in zip(SKILLS, chart.panels, strict=True):
        for row, style in _styled(rows):
            if name in row["skills"] and row["steps"]:
                steps = np.linspace(0, row["steps"], CURVE_POINTS)
                reach = [_reach_at(steps, run) for run in row["skills"][name]["runs"]]
                spread = np.log2(1 + np.quantile(reach, [0.5, 0, 1], axis=0))
                chart.line(axes, row["label"], zip(steps, *spread, strict=True), **style)
        axes.set_ylim(_mark_sizes(axes.yaxis, _cells(rows, name)))
    return chart


def _reach_at(steps: np.ndarray, run: Row) -> np.ndarray:
    when, sizes = np.array([[0, 0], *run["passes"]]).T
    return sizes[np.searchsorted(when, steps, side="right") - 1]


def seeds(rows: Sequence[Row]) -> Chart:
    title = "Every seed's reach, with the median and its interval. A cross collapsed or failed"
    chart = Chart(title, _HEADINGS, 4, (3, 0.6 + 0.3 * len(rows)))
    for number, (name, axes) in enumerate(zip(SKILLS, chart.panels, strict=True)):
        for place, (row, style) in enumerate(_styled(rows)):
            if not (cell := row["skills"].get(name)):
                continue
            colour = style["color"]
            interval(
                axes, place, np.log2(1 + np.array([cell["median"], *cell["interval"]])), colour
            )
            heights = place + np.linspace(-0.3, 0.3, len(cell["runs"]) + 2)[1:-1]
            for run, height in zip(cell["runs"], heights, strict=True):
                marker = "x" if run["unstruck"] or "error" in run else "o"
                axes.plot(doublings(run["reach"]), height, marker, color=colour, markersize=4)
        axes.set_xlim(_mark_sizes(axes.xaxis, _cells(rows, name)))
        name_rows(axes, [row["label"] if number % 4 == 0 else "" for row in rows])
    return chart
