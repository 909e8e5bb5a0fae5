"""The sections of the memory suite's report."""

from collections.abc import Sequence

from endless_hero.suite import protocol
from endless_hero.suite.skills import SKILLS
from endless_hero.suite.suites import Suite
from endless_hero.train.reports.tables import MISSING, Bold, Table
from endless_hero.train.reports.writer import Section
from endless_hero.train.studies.suite import core_figures, tables
from endless_hero.train.studies.suite.comparing import Row, standings

CELL_KEYS = ["unit", "median", "low", "high", "solved", "bounded", "collapsed", "twin", "carry"]
CELL_KEYS += ["rewards", "parameters", "state_size"]
RUN_KEYS = "reach", "carry", "steps", "seconds", "collapsed", "error"
_MARKS = {"bounded": "\N{SECTION SIGN}", "collapsed": "*", "failed": "\N{DAGGER}"}


def sections(suite: Suite, rows: Sequence[Row]) -> list[Section]:
    return [
        Section(
            f"Reach on {suite.name}",
            "The largest size mastered within the budget, as the median over seeds. The score is "
            f"{suite.scoring}. Solved is {protocol.SOLVED}, or the ladder's top. A reach that the "
            f"core's window or ring may have set has a {_MARKS['bounded']}, and collapsed seeds "
            "a *. Ours are cores that were designed with these tasks in view.",
            reach_table(suite, rows),
            {"radar": core_figures.radar(rows), "curves": core_figures.curves(rows)},
            printed=reach_table(suite, rows, spread=False),
        ),
        Section(
            "Seeds",
            "The score's interval is Student's at 95%. A median's holds the true one with a chance "
            "of 93% or more, given five seeds; fewer show their range. An entrant is clearly "
            "behind if its interval lies below the leaders'. A seed has collapsed if its final "
            "agent never strikes one of the lanes at the last size that it trained on, which is "
            "usually above its reach. It is still counted.",
            _standings_table(rows),
            {"seeds": core_figures.seeds(rows)},
        ),
        Section(
            "Twins",
            f"Mastery at size {protocol.TWIN_SIZE} after {protocol.TWIN_STEPS:,} steps on the same "
            "game with nothing hidden, where 0% is the guessing floor. What an entrant loses here "
            "against mlp is the cost of carrying a memory that it does not need.",
            tables.shares_table(suite, rows, "twin"),
        ),
        Section(
            "Beyond its training",
            "Carry: the final agent's median mastery at twice the last size that it trained on.",
            tables.shares_table(suite, rows, "carry"),
        ),
        Section(
            "Cost",
            "Parameters and state are the core's alone, in real numbers. Seconds are processor "
            "time, exams included. The reference was timed on another machine than yours.",
            _cost_table(rows),
        ),
        Section(
            "The tasks",
            "The floor is what guessing scores, here on the lowest rung. A rung is mastered at "
            f"{protocol.PASS_MARK:.0%} of the way from its floor to flawless, on unseen songs.",
            _skills_table(rows[0]["rewards"]),
        ),
    ]


def reach_table(suite: Suite, rows: Sequence[Row], spread: bool = True) -> Table:
    """Each skill's best median is bold."""

    def size(skill: str, reach: float) -> str:
        return "solved" if reach >= SKILLS[skill].solved_at else f"{reach:g}"

    def cells(row: Row) -> list[str]:
        def text(skill: str, cell: Row) -> str:
            words = size(skill, cell["median"]) + "".join(
                _MARKS[own] for own in _MARKS if cell[own]
            )
            low, high = (size(skill, own) for own in cell["interval"])
            words += f" ({low}\N{EN DASH}{high})" if spread and low != high else ""
            return Bold(words) if row["label"] in standings(rows, skill)[0] else words

        score = tables.estimate(row["score"], row["score_interval"] if spread else None)
        return [tables.name(row), score, *tables.by_task(suite, row, text)]

    headings = (f"{name}, {own.unit}" if spread else name for name, own in SKILLS.items())
    return Table(["", "score", *headings], list(map(cells, rows)))


def _standings_table(rows: Sequence[Row]) -> Table:
    played = [name for name in SKILLS if any(name in row["skills"] for row in rows)]
    body = [
        [name, *(", ".join(own) or MISSING for own in standings(rows, name))] for name in played
    ]
    return Table(["skill", "leads", "clearly behind"], body)


def _skills_table(rewards: str) -> Table:
    body = []
    for name, skill in SKILLS.items():
        first, top = skill.sizes[0], skill.sizes[-1]
        floor, ladder = skill.paid(rewards).floor(first), f"{first} to {top:,} {skill.unit}"
        marks = (f"{own:.3f}" for own in (floor, floor + protocol.PASS_MARK * (1 - floor)))
        body.append([name, skill.env, skill.demand, ladder, skill.figure, *marks])
    header = ["skill", "id", "the player must", "ladder", "judged by", "floor", "pass mark"]
    return Table(header, body)


def _cost_table(rows: Sequence[Row]) -> Table:
    keys = "parameters", "state_size", "steps", "seconds"
    body = [
        [tables.name(row), *(tables.estimate(row[key], form=",.0f") for key in keys)]
        for row in rows
    ]
    return Table(["", "parameters", "numbers in its state", "steps a run", "seconds a run"], body)
