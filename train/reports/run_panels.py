"""The panels of a run's own plot, each of which draws on the axes that it is given."""

import functools
import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from endless_hero.constants import DIFFICULTY_NAMES
from endless_hero.curricula.mix import stage_name
from endless_hero.train.reports.style import PLAYER_COLOUR, TWIN_COLOUR, shorten

Rows = Sequence[Mapping[str, float]]

CURVE_POINTS, MOST_TASKS, MOST_MARKS, MARKS_A_WIDTH = 120, 12, 100, 50
DIFFICULTY_COLOURS = dict(
    zip(DIFFICULTY_NAMES, ("#1a9850", "#2c7fb8", "#f08c00", "#c2185b"), strict=True)
)
_SHARES = ("accuracy", "precision")


def run_panels(
    rows: Rows, stages: Sequence[Mapping[str, Any]], figure_name: str, watched: Sequence[str]
) -> list[Callable[[Any], None]]:
    """One figure against steps: on the target, on the `watched` stages, and by task in training."""
    logged = list(dict.fromkeys(key for row in rows for key in row))
    scored = [name for name in watched if f"eval/{name}/{figure_name}" in logged]
    others = [name for name in scored if name not in DIFFICULTY_NAMES]
    panels: list[Callable[[Any], None]] = [functools.partial(_target, rows, stages, figure_name)]
    for heading, names in (
        ("Each difficulty", [name for name in scored if name in DIFFICULTY_NAMES]),
        ("Each stage", others),
    ):
        if names:
            panels.append(functools.partial(_evaluations, rows, figure_name, heading, names))
    # Training often goes on past a failed phrase, and then its progress hides what was missed.
    for name in (figure_name, "accuracy") if figure_name == "progress" else (figure_name,):
        tasks = [key.removeprefix(f"{name}/") for key in logged if key.startswith(f"{name}/")]
        if len(tasks) > 1:
            panels.append(functools.partial(_by_task, rows, name, tasks, others))
    if "learner/explained_variance" in logged:
        panels.append(functools.partial(_explained_variance, rows))
    return panels


def _target(rows: Rows, stages: Sequence[Mapping[str, Any]], name: str, axes: Any) -> None:
    lines = {
        "training episodes": _smoothed(axes, rows, f"episode/{name}", _episodes, PLAYER_COLOUR),
        "target task": _scores(axes, rows, f"eval/target/{name}", TWIN_COLOUR),
    }
    changes = stage_changes(rows)
    option, marks = _short_names(stages, [stage for _, stage in changes])
    _finish(axes, "Training and the target" + f", with each {option}" * bool(changes), name, lines)
    if not changes:
        return
    low, high = axes.get_ylim()
    axes.set_yticks([tick for tick in axes.get_yticks() if low <= tick <= high])
    axes.set_ylim(low, high + (high - low) * 0.3)  # room for the stages' names
    free_from = -math.inf
    for step, stage in changes:
        if step >= free_from:
            free_from = step + rows[-1]["step"] / MARKS_A_WIDTH
            axes.annotate(
                marks[stage],
                (step, 0.98),
                xycoords=("data", "axes fraction"),
                xytext=(2, 0),
                textcoords="offset points",
                rotation=90,
                verticalalignment="top",
                fontsize=8,
                parse_math=False,
                in_layout=False,
            )


def _short_names(
    stages: Sequence[Mapping[str, Any]], numbers: Sequence[int]
) -> tuple[str, dict[int, str]]:
    """What tells these stages apart, and each one's value of it: an option, or else its number."""
    words = {own: stage_name(stages, own).partition(" ")[0].rpartition("=") for own in numbers}
    options, values = ({parts[place] for parts in words.values()} for place in (0, 2))
    if len(options) == 1 and len(values) == len(words):
        return options.pop() or "stage", {own: shorten(words[own][2], 8) for own in words}
    return "stage", {own: str(own) for own in numbers}


def _evaluations(rows: Rows, name: str, heading: str, tasks: Sequence[str], axes: Any) -> None:
    lines = {
        task: _scores(axes, rows, f"eval/{task}/{name}", colour)
        for task, colour in _colours(tasks).items()
    }
    # Stages often score the same, so each line is narrower than the one that it may cover.
    for line, width in zip(lines.values(), np.linspace(4, 1.2, len(lines)), strict=True):
        line.set(linewidth=width, markersize=width + 2)
    _finish(axes, f"{heading}, on unseen episodes", name, lines)


def _by_task(rows: Rows, name: str, tasks: Sequence[str], scored: Sequence[str], axes: Any) -> None:
    """Of many tasks, those that were played most, in the colours of the `scored` stages."""

    def episodes(task: str, row: Mapping[str, float]) -> float:
        return row["episodes"] * row.get(f"mix/{task}", 0)

    most = sorted(tasks, key=lambda task: -sum(episodes(task, row) for row in rows))[:MOST_TASKS]
    named = scored if set(scored) >= set(most) else [task for task in tasks if task in most]
    lines = {
        task: _smoothed(axes, rows, f"{name}/{task}", functools.partial(episodes, task), colour)
        for task, colour in _colours(named).items()
    }
    note = f", the {len(most)} most played of {len(tasks)}" * (len(most) < len(tasks))
    _finish(axes, f"Training episodes by task{note}", name, lines)


def _explained_variance(rows: Rows, axes: Any) -> None:
    _smoothed(axes, rows, "learner/explained_variance", lambda _: 1, PLAYER_COLOUR)
    _finish(axes, "How well the critic predicts returns", "explained variance", {})
    axes.set_ylim(min(0, max(-1, axes.get_ylim()[0])), 1.03)


def _episodes(row: Mapping[str, float]) -> float:
    return row["episodes"]


def _scores(axes: Any, rows: Rows, key: str, colour: Any) -> Any:
    if not (points := [(row["step"], row[key]) for row in rows if key in row]):
        return None
    return axes.plot(*zip(*points, strict=True), "o-", color=colour, markersize=3)[0]


def _smoothed(
    axes: Any, rows: Rows, key: str, weight: Callable[[Mapping[str, float]], float], colour: Any
) -> Any:
    """Weighted means over equal stretches of the run."""
    if not len(table := np.array([(r["step"], r[key], weight(r)) for r in rows if key in r])):
        return None
    stretches = np.ceil(table[:, 0] * CURVE_POINTS / rows[-1]["step"])
    parts = np.split(table, np.flatnonzero(np.diff(stretches)) + 1)
    points = np.array([np.average(part[:, :2], axis=0, weights=part[:, 2]) for part in parts])
    return axes.plot(*points.T, color=colour, marker="." if len(points) == 1 else "")[0]


def _colours(tasks: Sequence[str]) -> dict[str, Any]:
    from matplotlib import colormaps

    by_first_word = {task.partition(" ")[0]: task for task in tasks}
    if len(by_first_word) == len(tasks) and by_first_word.keys() <= DIFFICULTY_COLOURS.keys():
        colours = DIFFICULTY_COLOURS.items()
        return {by_first_word[name]: own for name, own in colours if name in by_first_word}
    return dict(zip(tasks, colormaps["turbo"](np.linspace(0.05, 0.95, len(tasks))), strict=True))


def stage_changes(rows: Rows) -> list[tuple[float, int]]:
    """The step at which each stage began. Too many to tell apart are thinned evenly."""
    staged = (row for row in rows if math.isfinite(row.get("curriculum/stage", math.nan)))
    stretches = itertools.groupby(staged, key=lambda row: math.floor(row["curriculum/stage"]))
    changes = [(next(stretch)["step"], stage) for stage, stretch in stretches]
    return changes[:: 1 + len(changes) // MOST_MARKS]


def _finish(axes: Any, heading: str, name: str, lines: Mapping[str, Any]) -> None:
    axes.set_title(heading, loc="left", fontsize=10, parse_math=False)
    axes.set_ylabel(name)
    if name in _SHARES:
        axes.set_ylim(-0.02, 1.03)
    if drawn := {label: line for label, line in lines.items() if line is not None}:
        legend = axes.legend(
            drawn.values(),
            [shorten(label, 40) for label in drawn],
            loc="upper left",
            bbox_to_anchor=(1, 1.05),
            frameon=False,
            fontsize=8,
            labelspacing=0.25,
            ncols=math.ceil(len(drawn) / MOST_TASKS),
        )
        for text in legend.get_texts():
            text.set_parse_math(False)
