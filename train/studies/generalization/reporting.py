"""The report of a test of generalisation."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from endless_hero.looks import LOOKS
from endless_hero.storage.formats import Format
from endless_hero.train.folders.folder import Folder
from endless_hero.train.reports.charts import STEPS, Chart
from endless_hero.train.reports.tables import Table
from endless_hero.train.reports.writer import Section, write_report
from endless_hero.train.studies.generalization.scores import BY_KIND, BY_LEVEL, Curve, pooled

RESULT_FILE, RESULT_FORMAT = "generalization.json", Format()
_POINT = ("step", "median", "low", "high")


def report_looks(
    folder: Folder,
    curves: Mapping[str, Sequence[Curve]],
    task: str,
    metric: str,
    failures: Sequence[str],
) -> dict[str, Any]:
    players: dict[str, Any] = {
        name: {"seeds": len(own), "scores": pooled(own)} for name, own in curves.items()
    }
    style = ".1%" if metric == "accuracy" else ".2f"

    def last_score(player: Mapping[str, Any], group: str) -> str:
        median, low, high = (format(player["scores"][group][-1][key], style) for key in _POINT[1:])
        return f"{median} ({low} to {high})" if player["seeds"] > 1 else median

    def chart(title: str, groups: Iterable[str], columns: int) -> Chart:
        limits = {"ylim": (-0.02, 1.02)} if metric == "accuracy" else {}
        title = f"{title}: the median {metric} and its quartiles, on {task}"
        drawn = Chart(title, [*groups], columns, (10 / columns, 2.4), xlabel=STEPS, **limits)
        for axes, group in zip(drawn.panels, groups, strict=True):
            axes.sharey(drawn.panels[0])
            for name, player in players.items():
                drawn.line(axes, name, ([*map(own.get, _POINT)] for own in player["scores"][group]))
        return drawn

    rows = [["seeds", *(str(own["seeds"]) for own in players.values())]]
    for group in BY_LEVEL | BY_KIND:
        rows.append([group, *(last_score(own, group) for own in players.values())])
    table = Table(["looks", *players], rows)
    charts = {
        "by-level": chart("By level", BY_LEVEL, 5),
        "by-kind": chart("By kind of change, at levels 2 and 3", BY_KIND, 4),
    }
    scores = [
        (name, run, step, look, LOOKS[look].level, score)
        for name, own in curves.items()
        for run, curve in enumerate(own)
        for step, by_look in curve.items()
        for look, score in by_look.items()
    ]
    text = f"The median {metric} over seeds, and its quartiles, on {task}."
    written = write_report(
        folder.path,
        "Generalisation to unseen looks",
        [f"Failed: {failure}" for failure in failures],
        [Section("The last test", text, table, charts, printed=table)],
        {"scores": Table(("player", "run", "step", "look", "level", metric), scores)},
    )
    result = {"task": task, "metric": metric, "players": players, "failures": list(failures)}
    folder.write_json(RESULT_FILE, RESULT_FORMAT, result)
    return RESULT_FORMAT.stamp(result) | written
