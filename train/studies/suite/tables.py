"""A suite report's tables."""

from collections.abc import Callable, Sequence

from endless_hero.suite import protocol
from endless_hero.suite.skills import SKILLS
from endless_hero.train.reports.tables import MISSING, Bold, Table
from endless_hero.train.studies.suite.comparing import Row, standings


def _median(cell: Row) -> str:
    collapsed, failed = "*" if cell["collapsed"] else "", "\N{DAGGER}" if cell["failed"] else ""
    return f"{cell['median']:g}{collapsed}{failed}"


def _score(row: Row) -> str:
    return MISSING if row["score"] is None else f"{row['score']:.2f}"


def _share(value: float | None) -> str:
    return MISSING if value is None else f"{round(100 * value)}%"


def _by_skill(row: Row, text: Callable[[Row], str]) -> list[str]:
    return [text(row["skills"][name]) if name in row["skills"] else MISSING for name in SKILLS]


def terminal_table(rows: Sequence[Row]) -> Table:
    body = [[row["label"], _score(row), *_by_skill(row, _median)] for row in rows]
    return Table(["", "score", *SKILLS], body)


def reach_table(rows: Sequence[Row]) -> Table:
    """The user's own entrants are bold, and so is each skill's best median."""

    def reach(row: Row, name: str) -> str:
        if not (cell := row["skills"].get(name)):
            return MISSING
        spread = " ({}\N{EN DASH}{})".format(*cell["interval"]) if len(cell["reach"]) > 1 else ""
        return (Bold if row["label"] in standings(rows, name)[0] else str)(_median(cell) + spread)

    body = []
    for row in rows:
        label, bounds = (str if row["reference"] else Bold)(row["label"]), row["score_interval"]
        spread = " ({:.2f}\N{EN DASH}{:.2f})".format(*bounds) if bounds else ""
        body.append([label, _score(row) + spread, *(reach(row, name) for name in SKILLS)])
    return Table(["", "score", *(f"{name}, {own.unit}" for name, own in SKILLS.items())], body)


def standings_table(rows: Sequence[Row]) -> Table:
    played = [name for name in SKILLS if any(name in row["skills"] for row in rows)]
    body = [
        [name, *(", ".join(own) or MISSING for own in standings(rows, name))] for name in played
    ]
    return Table(["skill", "leads", "clearly behind"], body)


def chances_table(rows: Sequence[Row]) -> Table:
    labels = [row["label"] for row in rows]
    body = [[row["label"], *(_share(row["beats"].get(own)) for own in labels)] for row in rows]
    return Table(["", *labels], body)


def shares_table(rows: Sequence[Row], figure: str) -> Table:
    body = [[row["label"], *_by_skill(row, lambda cell: _share(cell[figure]))] for row in rows]
    return Table(["", *SKILLS], body)


def skills_table() -> Table:
    body = []
    for name, skill in SKILLS.items():
        floor, first, top = skill.floor(skill.sizes[0]), skill.sizes[0], skill.sizes[-1]
        marks = (f"{own:.3f}" for own in (floor, floor + protocol.PASS_MARK * (1 - floor)))
        ladder = f"{first} to {top:,} {skill.unit}"
        body.append([name, skill.env, skill.demand, ladder, skill.figure, *marks])
    header = ["skill", "id", "the player must", "ladder", "judged by", "floor", "pass mark"]
    return Table(header, body)


def cost_table(rows: Sequence[Row]) -> Table:
    keys = "parameters", "state_size", "steps", "seconds"
    body = [
        [row["label"], *(MISSING if row[key] is None else f"{round(row[key]):,}" for key in keys)]
        for row in rows
    ]
    return Table(["", "parameters", "numbers in its state", "steps a run", "seconds a run"], body)
