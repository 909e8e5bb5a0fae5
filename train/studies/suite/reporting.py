"""The report of one or more suite folders, beside the reference results."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from endless_hero.checks import UserError
from endless_hero.suite import protocol
from endless_hero.suite.results import read_entrants
from endless_hero.suite.skills import SKILLS
from endless_hero.train.reports.tables import Table, table_of
from endless_hero.train.reports.writer import Section, write_report
from endless_hero.train.studies.suite import figures, tables
from endless_hero.train.studies.suite.comparing import Row, compare, with_reference


def report_suites(
    directories: Sequence[str | Path], out: str | Path | None = None
) -> dict[str, Any]:
    """Write it in `out`, or else in the first folder's `report`. It replaces the last one there."""
    paths = list(map(Path, directories))
    own = [entrant for entrant in read_entrants(paths) if entrant.climbs]
    if not own:
        raise UserError(f"no climb has ended in {', '.join(map(str, paths))}")
    rows = compare(with_reference(own))
    title, data = f"Endless Hero, {protocol.NAME}", {"table": _cells(rows), "runs": _runs(rows)}
    written = write_report(
        out or paths[0] / "report", title, [*_warnings(rows)], _sections(rows), data
    )
    return {"suite": protocol.NAME, "entrants": rows, **written}


def _warnings(rows: Sequence[Row]) -> Iterator[str]:
    """What makes this table less than a fair comparison."""
    if len({(row["tier"], row["obs_type"]) for row in rows}) > 1:
        yield "These entrants did not all have the same budget and observations."
    if any(row["tier"] == "quick" for row in rows):
        yield "The quick tier is a first look, with one seed unless more are asked for."
    for row in rows:
        label, seeds = row["label"], {tuple(cell["seeds"]) for cell in row["skills"].values()}
        if row["core_fault"]:
            yield f"{label}: {row['core_fault']}. Its results may be false."
        if row["privileged"]:
            yield f"{label} read ground_truth, or was trained on it."
        if row["failures"]:
            yield f"{label}: a run that failed counts as 0, and a \N{DAGGER} marks its skill."
        if missing := [name for name in SKILLS if name not in row["skills"]]:
            yield f"{label} has no score, as it lacks {', '.join(missing)}."
        if len(seeds) > 1:
            yield f"{label} has other seeds on some skills than on others."
        elif row["tier"] in protocol.TIERS and seeds != {protocol.TIERS[row["tier"]].seeds}:
            yield f"{label} has the seeds {list(seeds.pop())}, which are not its tier's."


def _sections(rows: Sequence[Row]) -> list[Section]:
    return [
        Section(
            f"Reach on {protocol.NAME}",
            "The largest size mastered within the budget, as the median over seeds. The score is "
            "the mean of log2(1 + reach). A * marks collapsed seeds, which are still counted.",
            tables.reach_table(rows),
            {"radar": figures.radar(rows), "curves": figures.curves(rows)},
            printed=tables.terminal_table(rows),
        ),
        Section(
            "Seeds",
            "The score's interval is Student's at 95%. A median's holds the true one with a chance "
            "of 93% or more, given five seeds; fewer show their range. An entrant is clearly "
            "behind if its interval lies below the leaders'. A seed has collapsed if its final "
            "agent never strikes one of the lanes.",
            tables.standings_table(rows),
            {"seeds": figures.seeds(rows)},
        ),
        Section(
            "Failed runs",
            "Each counts as a reach, or a mastery, of 0.",
            table_of([{"": row["label"], **own} for row in rows for own in row["failures"]]),
        ),
        Section(
            "Who beats whom",
            "The chance that a seed of the row reaches further than a seed of the column, on a "
            "skill drawn at random. A tie counts half.",
            tables.chances_table(rows),
        ),
        Section(
            "Twins",
            f"Mastery at size {protocol.TWIN_SIZE} after {protocol.TWIN_STEPS:,} steps on the same "
            "game with nothing hidden, where 0% is the guessing floor. What an entrant loses here "
            "against mlp is the cost of carrying a memory that it does not need.",
            tables.shares_table(rows, "twin"),
        ),
        Section(
            "Beyond its training",
            "Carry: the final agent's median mastery at twice the last size that it trained on.",
            tables.shares_table(rows, "carry"),
        ),
        Section(
            "Cost",
            "Parameters and state are the core's alone, in real numbers. Seconds are processor "
            "time, exams included. The reference was timed on another machine than yours.",
            tables.cost_table(rows),
        ),
        Section(
            "The tasks",
            "The floor is what guessing scores, here on the lowest rung. A rung is mastered at "
            f"{protocol.PASS_MARK:.0%} of the way from its floor to flawless, on unseen songs.",
            tables.skills_table(),
        ),
    ]


def _cells(rows: Sequence[Row]) -> Table | None:
    records = [
        {"entrant": row["label"]}
        | {key: row[key] for key in ("reference", "tier", "obs_type", "score")}
        | {"skill": name, "unit": cell["unit"], "seeds": len(cell["seeds"])}
        | {"median": cell["median"], "low": cell["interval"][0], "high": cell["interval"][1]}
        | {"collapsed": len(cell["collapsed"]), "twin": cell["twin"], "carry": cell["carry"]}
        | {key: row[key] for key in ("parameters", "state_size", "privileged", "core_fault")}
        | {"failed": len(cell["failed"])}
        for row in rows
        for name, cell in row["skills"].items()
    ]
    return table_of(records)


def _runs(rows: Sequence[Row]) -> Table | None:
    records = [
        {"entrant": row["label"], "skill": name, "seed": seed}
        | {key: run[key] for key in ("reach", "carry", "steps", "seconds")}
        | {"collapsed": bool(run["unstruck"]), "error": run.get("error")}
        for row in rows
        for name, cell in row["skills"].items()
        for seed, run in zip(cell["seeds"], cell["runs"], strict=True)
    ]
    return table_of(records)
