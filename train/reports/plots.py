"""A run's own plot: one figure against steps, on the target, on each stage and in training."""

import itertools
import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from endless_hero.constants import DIFFICULTY_NAMES
from endless_hero.curricula.mix import stage_name
from endless_hero.train.reports.charts import PLAYER_COLOUR, STEPS, TWIN_COLOUR, Chart, mark

Rows = Sequence[Mapping[str, float]]
Stages = Sequence[Mapping[str, Any]]

CURVE_POINTS, MOST_TASKS, MOST_MARKS, MARKS_A_WIDTH = 120, 12, 100, 50
_COLOURS = {"training episodes": PLAYER_COLOUR, "target task": TWIN_COLOUR}
_EXAM_HEADINGS = {
    "frontier": "The progress that each difficulty trains for",
    "score": "Progress in the last exam",
    "forgetting": "How far the last exam is below the best",
}


def learning_curve(
    rows: Rows, stages: Stages, title: str, figure_name: str, watched: Sequence[str] = ()
) -> bytes:
    """A PNG, with each change of stage marked."""
    option, changes = _stage_changes(rows, stages)
    first = "Training and the target" + (f", with each {option}" if changes else "")
    panels = _panels(rows, first, figure_name, watched)
    chart = Chart(title, [heading for heading, _, _ in panels], panel_size=(10, 2.5), xlabel=STEPS)
    for axes, (_, name, lines) in zip(chart.panels, panels, strict=True):
        # Stages often score the same, so each line is narrower than the one that it may cover.
        widths = np.linspace(3.5 if len(lines) > 2 else 1.5, 1.2, len(lines))
        for (label, points), width in zip(lines.items(), widths, strict=True):
            chart.line(axes, label, points, color=_COLOURS.get(label), linewidth=width)
        axes.set(ylabel=name, xlim=(0, 1.02 * rows[-1]["step"] if rows else 1))
        if name in ("accuracy", "precision"):
            axes.set_ylim(-0.02, 1.03)
        elif name == "explained variance":
            axes.set_ylim(np.clip(axes.get_ylim()[0], -1, 0), 1.03)
        for step, words in changes:
            mark(axes, step, words if axes is chart.panels[0] else "")
    return chart.render()


def _panels(
    rows: Rows, first: str, figure: str, watched: Sequence[str]
) -> list[tuple[str, str, dict[str, Any]]]:
    """Each panel's heading, the figure that it shows, and its lines' points."""
    logged = dict.fromkeys(key for row in rows for key in row)

    def logged_points(key: str) -> list[tuple[float, float]]:
        return [(row["step"], row[key]) for row in rows if key in row]

    def scores(task: str) -> list[tuple[float, float]]:
        return logged_points(f"eval/{task}/{figure}")

    training = _smoothed(rows, f"episode/{figure}", [row["episodes"] for row in rows])
    panels = [(first, figure, {"training episodes": training, "target task": scores("target")})]
    for kind in "difficulty", "stage":
        names = (name for name in watched if (name in DIFFICULTY_NAMES) == (kind == "difficulty"))
        if lines := {name: points for name in names if (points := scores(name))}:
            panels.append((f"Each {kind}, on unseen episodes", figure, lines))
    # Training often goes on past a failed phrase, and then its progress hides what was missed.
    for name in (figure, "accuracy") if figure == "progress" else (figure,):
        tasks = [key.removeprefix(f"{name}/") for key in logged if key.startswith(f"{name}/")]
        played = {
            task: [row["episodes"] * row.get(f"mix/{task}", 0) for row in rows] for task in tasks
        }
        most = sorted(tasks, key=lambda task: -sum(played[task]))[:MOST_TASKS]
        lines = {own: _smoothed(rows, f"{name}/{own}", played[own]) for own in tasks if own in most}
        note = f", the {len(most)} most played of {len(tasks)}" if len(most) < len(tasks) else ""
        if len(tasks) > 1:
            panels.append((f"Training episodes by task{note}", name, lines))
    exams = [key.split("/")[1] for key in logged if re.fullmatch("curriculum/.+/frontier", key)]
    for name, heading in _EXAM_HEADINGS.items() if exams else ():
        lines = {own: logged_points(f"curriculum/{own}/{name}") for own in exams}
        panels.append((heading, name, lines))
    if critic := _smoothed(rows, "learner/explained_variance", [1] * len(rows)):
        heading = "How well the critic predicts returns"
        panels.append((heading, "explained variance", {"training episodes": critic}))
    return panels


def _smoothed(rows: Rows, key: str, weights: Sequence[float]) -> list[Any]:
    """Weighted means over equal stretches of the run."""
    known = [
        (row["step"], row[key], own) for row, own in zip(rows, weights, strict=True) if key in row
    ]
    stretches = itertools.groupby(known, lambda own: -(-own[0] * CURVE_POINTS // rows[-1]["step"]))
    parts = (np.array(list(part)) for _, part in stretches)
    return [np.average(part[:, :2], axis=0, weights=part[:, 2]) for part in parts]


def _stage_changes(rows: Rows, stages: Stages) -> tuple[str, list[tuple[float, str]]]:
    """What tells the stages apart, and the step at which each began, named if there is room."""
    staged = (row for row in rows if math.isfinite(row.get("curriculum/stage", math.nan)))
    stretches = itertools.groupby(staged, key=lambda row: math.floor(row["curriculum/stage"]))
    began = [(next(stretch)["step"], stage) for stage, stretch in stretches]
    words = {own: stage_name(stages, own).partition(" ")[0].rpartition("=") for _, own in began}
    options, values = ({parts[place] for parts in words.values()} for place in (0, 2))
    by_option = len(options) == 1 and len(values) == len(words)
    changes, free_from = [], -math.inf
    for step, stage in began[:: 1 + len(began) // MOST_MARKS]:
        name = words[stage][2][:8] if by_option else str(stage)
        changes.append((step, name if step >= free_from else ""))
        if step >= free_from:
            free_from = step + rows[-1]["step"] / MARKS_A_WIDTH
    return (by_option and options.pop()) or "stage", changes
