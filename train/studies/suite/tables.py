"""The cells and tables that both suites' reports have."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from endless_hero.suite.suites import Suite
from endless_hero.train.reports.tables import MISSING, Bold, Table
from endless_hero.train.studies.suite.comparing import Row


def name(row: Row) -> str:
    """The user's own entrants are bold."""
    return (str if row["reference"] else Bold)(row["label"])


def estimate(value: float | None, bounds: Sequence[float] | None = None, form: str = ".2f") -> str:
    if value is None:
        return MISSING
    return f"{value:{form}}" + (
        " ({:{f}}\N{EN DASH}{:{f}})".format(*bounds, f=form) if bounds else ""
    )


def share(value: float | None) -> str:
    return MISSING if value is None else f"{round(100 * value)}%"


def by_task(suite: Suite, row: Row, text: Callable[[str, Row], str]) -> list[str]:
    cells = row[f"{suite.noun}s"]
    return [text(task, cells[task]) if task in cells else MISSING for task in suite.tasks]


def shares_table(suite: Suite, rows: Sequence[Row], figure: str) -> Table:
    body = [[name(row), *by_task(suite, row, lambda _, cell: share(cell[figure]))] for row in rows]
    return Table(["", *suite.tasks], body)


def chances_table(rows: Sequence[Row]) -> Table:
    labels = [row["label"] for row in rows]
    body = [[name(row), *(share(row["beats"].get(own)) for own in labels)] for row in rows]
    return Table(["", *labels], body)


def describe(settings: Mapping[str, Any], table: str = "") -> str:
    """As `--candidate` takes them."""
    words = (
        describe(own, f"{table}{key}.") if isinstance(own, dict) else f"{table}{key}={own}"
        for key, own in settings.items()
    )
    return " ".join(words) or "defaults"


def chosen(row: Row) -> str:
    return describe(next((own["settings"] for own in row["tuning"] if own["chosen"]), {}))


def tuning_table(suite: Suite, rows: Sequence[Row]) -> Table:
    def tried(own: Row) -> str:
        score = "not tuned" if own["score"] is None else f"{own['score']:.3f}"
        failed = f", {own['failed']} failed" if own["failed"] else ""
        text = f"{describe(own['settings'])} ({score}{failed})"
        return Bold(text) if own["chosen"] else text

    def line(row: Row) -> list[str]:
        cells = list(map(tried, row["tuning"])) or ["not tuned"]
        score = estimate(row["held_out"], row["held_out_interval"])
        return [name(row), score, *cells, *[MISSING] * (count - len(cells))]

    count = max(suite.most_candidates, *(len(row["tuning"]) for row in rows))
    header = ["", "held-out score", *(f"candidate {number + 1}" for number in range(count))]
    return Table(header, list(map(line, rows)))
