"""The report of one or more suite folders, beside the reference results."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from endless_hero.checks import UserError
from endless_hero.suite.results import read_entrants
from endless_hero.suite.suites import CURRICULA, Suite
from endless_hero.train.reports.tables import table_of
from endless_hero.train.reports.writer import Section, write_report
from endless_hero.train.studies.suite import core_report, tables, teacher_report
from endless_hero.train.studies.suite.comparing import Row, compare, with_reference


def report_suites(
    directories: Sequence[str | Path], out: str | Path | None = None
) -> dict[str, Any]:
    """Write it in `out`, or else in the first folder's `report`. It replaces the last one there."""
    paths = list(map(Path, directories))
    own = [entrant for entrant in read_entrants(paths) if entrant.climbs]
    if not own:
        raise UserError(f"no run has ended in {', '.join(map(str, paths))}")
    suite, entrants = own[0].entry.suite, with_reference(own)
    rows, kind = compare(entrants), teacher_report if suite is CURRICULA else core_report
    warnings = list(_warnings(suite, rows))
    if len({(own.entry.steps, own.entry.obs_type, own.entry.rewards) for own in entrants}) > 1:
        warnings.insert(0, "These entrants did not all have one budget, observation and reward.")
    sections = [*kind.sections(suite, rows), *_shared_sections(suite, rows)]
    title, data = f"Endless Hero, {suite.name}", _data(suite, rows, kind.CELL_KEYS, kind.RUN_KEYS)
    written = write_report(out or paths[0] / "report", title, warnings, sections, data)
    return {"suite": suite.name, "entrants": rows, **written}


def _warnings(suite: Suite, rows: Sequence[Row]) -> Iterator[str]:
    """What makes this table less than a fair comparison."""
    if any(row["tier"] == "quick" for row in rows):
        yield "The quick tier is a first look, with one seed unless more are asked for."
    if privileged := ", ".join(row["name"] for row in rows if row["privileged"]):
        told = "the test set and its order" if suite is CURRICULA else "ground_truth"
        yield f"These entrants are privileged, as they were given {told}: {privileged}."
    for row in rows:
        label, cells = row["label"], row[f"{suite.noun}s"]
        seeds = {tuple(cell["seeds"]) for cell in cells.values()}
        if fault := row[suite.fault_key]:
            yield f"{label}: {fault}. Its results may be false."
        is_tuned = row["reference"] or any(own["score"] is not None for own in row["tuning"])
        if suite.tuned_on and not is_tuned:
            how = f": it ran with {tables.chosen(row)}" if row["tuning"] else ""
            yield f"Unlike the reference, {label} was not tuned by the suite{how}."
        if row["failures"]:
            yield f"{label}: a failed run counts as 0, and a \N{DAGGER} marks its {suite.noun}."
        if missing := [name for name in suite.tasks if name not in cells]:
            yield f"{label} has no score, as it lacks {', '.join(missing)}."
        if len(seeds) > 1:
            yield f"{label} has other seeds on some {suite.noun}s than on others."
        elif row["tier"] in suite.tiers and seeds != {suite.tiers[row["tier"]].seeds}:
            yield f"{label} has the seeds {list(seeds.pop())}, which are not its tier's."


def _shared_sections(suite: Suite, rows: Sequence[Row]) -> list[Section]:
    return [
        Section(
            "Failed runs",
            "Each counts as 0.",
            table_of([{"": row["label"], **own} for row in rows for own in row["failures"]]),
        ),
        Section(
            "Tuning",
            f"Each entrant may try {suite.most_candidates} candidates, with a seed that no result "
            f"uses. Their scores on {', '.join(suite.tuned_on)} are in brackets, and the chosen "
            f"one is bold. The held-out score is that of the other {suite.noun}s.",
            tables.tuning_table(suite, rows) if suite.tuned_on else None,
        ),
        Section(
            "Who beats whom",
            "The chance that a seed of the row does better than a seed of the column, on a "
            f"{suite.noun} drawn at random from those that both have. A tie counts half.",
            tables.chances_table(rows),
        ),
    ]


def _data(
    suite: Suite, rows: Sequence[Row], cell_keys: Sequence[str], run_keys: Sequence[str]
) -> dict[str, Any]:
    """The tables of table.csv and runs.csv."""
    cells, runs = [], []
    for row in rows:
        for name, cell in row[f"{suite.noun}s"].items():
            low, high = cell["interval"] or (None, None)
            known = row | cell | {"low": low, "high": high, suite.noun: name}
            known["candidate"] = tables.chosen(row)
            keys = "reference", "tier", "obs_type", "score", suite.noun, "seeds", *cell_keys
            cells.append(
                {"entrant": row["label"]}
                | {
                    key: _count(known[key])
                    for key in (*keys, "candidate", "privileged", suite.fault_key, "failed")
                }
            )
            runs += [
                {"entrant": row["label"], suite.noun: name, "seed": seed}
                | {
                    key: (run | {"collapsed": bool(run.get("unstruck"))}).get(key)
                    for key in run_keys
                }
                for seed, run in zip(cell["seeds"], cell["runs"], strict=True)
            ]
    return {"table": table_of(cells), "runs": table_of(runs)}


def _count(value: Any) -> Any:
    return len(value) if isinstance(value, list) else value
