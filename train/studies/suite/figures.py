"""A report's three figures: the radar, reach against steps, and every seed's reach."""

import itertools
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from endless_hero.suite import protocol
from endless_hero.suite.skills import SKILLS
from endless_hero.train.reports.plots import add_legend, new_figure, plot_with_band
from endless_hero.train.reports.style import GUIDE_COLOUR, shorten
from endless_hero.train.studies.suite.comparing import Row

if TYPE_CHECKING:
    from matplotlib.figure import Figure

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
CURVE_POINTS, LONGEST_LABEL = 51, 32


def _styles(rows: Sequence[Row]) -> list[dict[str, Any]]:
    """The user's own entrants are dark, thick and in front."""
    own = itertools.cycle(itertools.product(_DASHES, _OWN_COLOURS))
    repeats = {name: itertools.cycle(_DASHES) for name in _REFERENCE_COLOURS}
    styles = []
    for row in rows:
        if row["reference"]:
            dashes, colour = next(repeats[row["name"]]), _REFERENCE_COLOURS[row["name"]]
            styles.append({"color": colour, "linestyle": dashes, "linewidth": 1.4, "zorder": 2})
        else:
            dashes, colour = next(own)
            styles.append({"color": colour, "linestyle": dashes, "linewidth": 2.8, "zorder": 3})
    return styles


def _legend(figure: "Figure", rows: Sequence[Row], columns: int) -> None:
    from matplotlib.lines import Line2D

    handles = [Line2D([], [], **style) for style in _styles(rows)]
    add_legend(
        figure, handles, [shorten(row["label"], LONGEST_LABEL) for row in rows], ncols=columns
    )


def _best(rows: Sequence[Row], name: str) -> float:
    return max((row["skills"][name]["median"] for row in rows if name in row["skills"]), default=0)


def radar(rows: Sequence[Row]) -> "Figure":
    figure = new_figure(7, 6.4 + 0.08 * len(rows), f"{protocol.NAME}: median reach, on log scales")
    axes: Any = figure.add_subplot(projection="polar")
    angles = np.linspace(0, 2 * np.pi, len(SKILLS), endpoint=False)
    rims = [max(1, _best(rows, name)) for name in SKILLS]
    for row, style in zip(rows, _styles(rows), strict=True):
        radii = [
            protocol.doublings(cell["median"]) / protocol.doublings(rim) if cell else np.nan
            for cell, rim in zip(map(row["skills"].get, SKILLS), rims, strict=True)
        ]
        closed = [*angles, 0], [*radii, radii[0]]
        axes.plot(*closed, marker="o", markersize=3, **style)
        if not row["reference"]:
            axes.fill(*closed, color=style["color"], alpha=0.06)
    names = [
        f"{own.name}\n{rim:g} {own.unit}" for own, rim in zip(SKILLS.values(), rims, strict=True)
    ]
    axes.set(theta_offset=np.pi / 2, theta_direction=-1, ylim=(0, 1.04))
    axes.set_xticks(angles, names)
    axes.set_yticks([0.25, 0.5, 0.75, 1], [])
    axes.tick_params(axis="x", pad=14)
    axes.grid(alpha=0.3)
    axes.spines["polar"].set_visible(False)
    _legend(figure, rows, columns=3)
    return figure


def _reach_axis(axis: Any, highest: float) -> tuple[float, float]:
    """Marks sizes on the scale of `score`, and returns the limits."""
    every = 1 if highest <= 64 else 2
    sizes = [0, *(2**power for power in range(0, int(protocol.doublings(highest)) + 1, every))]
    sizes = list(range(int(highest) + 1)) if highest <= 8 else sizes
    axis.set_ticks([protocol.doublings(size) for size in sizes], list(map(str, sizes)))
    return -0.1, protocol.doublings(max(1, highest)) + 0.2


def _panels(figure: "Figure", sharey: bool = False) -> dict[str, Any]:
    *panels, spare = figure.subplots(2, 4, sharey=sharey).flat
    spare.remove()
    for axes, skill in zip(panels, SKILLS.values(), strict=True):
        axes.set_title(f"{skill.name} ({skill.unit})", fontsize=11)
        axes.spines[["top", "right"]].set_visible(False)
    return dict(zip(SKILLS, panels, strict=True))


def _highest(rows: Sequence[Row], name: str) -> int:
    return max(
        (max(row["skills"][name]["reach"]) for row in rows if name in row["skills"]), default=1
    )


def curves(rows: Sequence[Row]) -> "Figure":
    from matplotlib.ticker import EngFormatter

    figure = new_figure(12, 6.4, "Reach against training steps: the median, and the range of seeds")
    for name, axes in _panels(figure).items():
        for row, style in zip(rows, _styles(rows), strict=True):
            if name not in row["skills"] or not row["steps"]:
                continue
            steps = np.linspace(0, row["steps"], CURVE_POINTS)
            reach = np.array([_reach_at(steps, run) for run in row["skills"][name]["runs"]])
            middle, low, high = np.log2(1 + np.quantile(reach, [0.5, 0, 1], axis=0))
            plot_with_band(axes, list(steps), middle, low, high, 0.08, marker="", **style)
        axes.set_ylim(_reach_axis(axes.yaxis, _highest(rows, name)))
        axes.set(xlabel="steps", xlim=(0, None))
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.grid(axis="y", alpha=0.25)
    _legend(figure, rows, columns=5)
    return figure


def _reach_at(steps: np.ndarray, run: Row) -> np.ndarray:
    when, sizes = np.array([[0, 0], *run["passes"]]).T
    return sizes[np.searchsorted(when, steps, side="right") - 1]


def seeds(rows: Sequence[Row]) -> "Figure":
    title = "Every seed's reach. The bar is the interval, and a cross is a collapsed seed"
    figure = new_figure(12, 1.6 + 0.52 * len(rows), title)
    for name, axes in _panels(figure, sharey=True).items():
        for place, (row, style) in enumerate(zip(rows, _styles(rows), strict=True)):
            if not (cell := row["skills"].get(name)):
                continue
            colour, ends = style["color"], map(protocol.doublings, cell["interval"])
            axes.hlines(place, *ends, color=colour, alpha=0.25, linewidth=11)
            offsets = np.linspace(-0.3, 0.3, len(cell["seeds"]) + 2)[1:-1]
            for seed, reach, offset in zip(cell["seeds"], cell["reach"], offsets, strict=True):
                marker = "x" if seed in cell["collapsed"] else "o"
                axes.plot(protocol.doublings(reach), place + offset, marker, color=colour, ms=4)
        axes.set_xlim(_reach_axis(axes.xaxis, _highest(rows, name)))
        labels = [shorten(row["label"], LONGEST_LABEL) for row in rows]
        axes.set_yticks(range(len(rows)), labels, parse_math=False)
        axes.set_ylim(len(rows) - 0.4, -0.6)
        axes.grid(axis="x", alpha=0.25)
    return figure


FIGURES = {"radar": radar, "curves": curves, "seeds": seeds}
