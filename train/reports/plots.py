"""The learning curve and the memory profile, as PNG bytes."""

import io
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from endless_hero.train.reports.run_panels import run_panels, stage_changes
from endless_hero.train.reports.style import GUIDE_COLOUR, PLAYER_COLOUR, TWIN_COLOUR, shorten

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def new_figure(width: float, height: float, title: str) -> "Figure":
    # Not pyplot, which keeps global state and may look for a display.
    from matplotlib.figure import Figure

    figure = Figure((width, height), dpi=110, layout="constrained")
    figure.suptitle(title, parse_math=False)
    return figure


def add_legend(
    figure: "Figure", handles: Sequence[Any], labels: Sequence[str], **style: Any
) -> None:
    """Below the plots. Labels are users' text, so a dollar sign begins no formula."""
    legend = figure.legend(handles, labels, loc="outside lower center", frameon=False, **style)
    for text in legend.get_texts():
        text.set_parse_math(False)


def plot_with_band(
    axes: Any,
    places: Sequence[float],
    middle: Any,
    low: Any,
    high: Any,
    band_alpha: float = 0.18,
    **style: Any,
) -> Any:
    """A curve with its interval: a band, or a bar if there is one point. Returns the line."""
    (line,) = axes.plot(places, middle, **{"marker": "o", "markersize": 3, **style})
    band, edge = (axes.fill_between, 0) if len(places) > 1 else (axes.vlines, 6)
    band(places, low, high, color=line.get_color(), alpha=band_alpha, linewidth=edge)
    return line


def as_png(figure: "Figure") -> bytes:
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
        if not axes.images:
            axes.grid(axis="y", alpha=0.25)
    return as_file(figure, "png")


def as_file(figure: "Figure", kind: str) -> bytes:
    """A png, svg or pdf. Journals refuse the Type 3 fonts that a pdf would otherwise have."""
    import matplotlib

    _find_fonts(figure)
    buffer = io.BytesIO()
    with matplotlib.rc_context({"pdf.fonttype": 42}):
        figure.savefig(buffer, format=kind)
    return buffer.getvalue()


def _find_fonts(figure: "Figure") -> None:
    """Names of songs and players can have letters that matplotlib's font lacks."""
    from matplotlib.font_manager import findfont
    from matplotlib.text import Text

    for axes in figure.axes:  # ticks get their text only when it is asked for
        axes.get_xticklabels(), axes.get_yticklabels()
    for text in figure.findobj(Text):
        # Numbers have a true minus sign, and that is no reason to load pygame.
        if not text.get_text().replace("\N{MINUS SIGN}", "").isascii():
            from endless_hero.render.fonts import fallback_font

            font = text.get_fontproperties()
            if path := fallback_font(text.get_text(), str(findfont(font))):
                font.set_file(path)


def learning_curve(
    rows: Sequence[Mapping[str, float]],
    stages: Sequence[Mapping[str, Any]],
    title: str,
    figure_name: str,
    watched: Sequence[str] = (),
) -> bytes:
    """A run's panels over one axis of steps, with each change of stage marked."""
    panels, changes = run_panels(rows, stages, figure_name, watched), stage_changes(rows)
    figure = new_figure(10, 1 + 2.4 * len(panels), shorten(title, 130))
    column = figure.subplots(len(panels), sharex=True, squeeze=False)[:, 0]
    for draw, axes in zip(panels, column, strict=True):
        draw(axes)
        for step, _ in changes:
            axes.axvline(step, color=GUIDE_COLOUR, linestyle=":", linewidth=0.8, zorder=0)
    column[-1].set(xlabel="env steps", xlim=(0, None))
    column[-1].xaxis.set_major_formatter("{x:,.0f}")
    return as_png(figure)


def profile_plot(result: Mapping[str, Any]) -> bytes:
    """A row of panels for each sweep: accuracy against steps held, and against bits held."""
    sweeps = result["sweeps"]
    label = " (trained on ground_truth)" * result["privileged"]
    figure = new_figure(9, 3.3 * len(sweeps) + 0.3, f"Memory profile of {result['player']}{label}")
    for panels, sweep in zip(figure.subplots(len(sweeps), 2, squeeze=False), sweeps, strict=True):
        points = sweep["points"]
        for axes, key, name in zip(
            panels, ("memory_span", "memory_bits"), ("steps", "bits"), strict=True
        ):
            held = [point[key] for point in points]
            for which, colour in ("twin", TWIN_COLOUR), ("player", PLAYER_COLOUR):
                mean, low, high = (
                    [point[which][part] for point in points] for part in ("accuracy", "low", "high")
                )
                plot_with_band(axes, held, mean, low, high, color=colour, label=which)
            floors = np.array([point["floor"] for point in points], float)
            axes.plot(held, floors, "--", color=GUIDE_COLOUR, label="guessing floor")
            axes.set(xlabel=f"{name} held", ylabel=sweep["figure"], ylim=(-0.02, 1.03))
            values = [point["value"] for point in points]
            if sweep["boundary"] and values[0] < sweep["boundary"] <= values[-1]:
                place = float(np.interp(sweep["boundary"], values, held))
                axes.axvline(place, color=GUIDE_COLOUR, linestyle=":")
                words = f" the picture changes at {sweep['boundary']}"
                axes.text(place, 0.02, words, color=GUIDE_COLOUR, fontsize=8)
            axes.set_title(f"{sweep['env']}, by {sweep['option']}", fontsize=10)
    figure.legend(
        *figure.axes[0].get_legend_handles_labels(),
        loc="outside lower center",
        ncols=3,
        frameon=False,
    )
    return as_png(figure)
