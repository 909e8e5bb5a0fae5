"""The report of one or more suite folders, beside the reference results."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from endless_hero.checks import UserError
from endless_hero.suite import protocol
from endless_hero.suite.results import read_entrants
from endless_hero.suite.skills import SKILLS
from endless_hero.train.folders.folder import Folder
from endless_hero.train.reports.plots import as_file
from endless_hero.train.studies.suite import pages, tables
from endless_hero.train.studies.suite.comparing import Row, compare, with_reference
from endless_hero.train.studies.suite.figures import FIGURES

PAGE = "report.html"


def report_suites(
    directories: Sequence[str | Path], out: str | Path | None = None
) -> dict[str, Any]:
    """Write it in `out`, or else in the first folder's `report`. It replaces the last one there."""
    paths = list(map(Path, directories))
    own = [entrant for entrant in read_entrants(paths) if entrant.climbs]
    if not own:
        raise UserError(f"no climb has ended in {', '.join(map(str, paths))}")
    folder = Folder(out or paths[0] / "report")
    if out:
        folder.require_room("is neither empty nor a suite's report: choose another --out", PAGE)
    rows = compare(with_reference(own))
    files = [str(folder.write(name, content)) for name, content in report_files(rows).items()]
    return {"suite": protocol.NAME, "entrants": rows, "files": files}


def report_files(rows: Sequence[Row]) -> dict[str, bytes]:
    """By name, with the page first."""
    figures = {name: draw(rows) for name, draw in FIGURES.items()}
    svgs = {}
    for name, figure in figures.items():
        svgs[name] = as_file(figure, "svg")
        figure.set_layout_engine("none")  # it is laid out now, which is half of the work
    parts = pages.sections(rows, list(_problems(rows)))
    return {
        PAGE: pages.html_page(parts, rows, svgs).encode(),
        "report.md": pages.markdown_page(parts).encode(),
        "table.csv": tables.table_csv(rows),
        "runs.csv": tables.runs_csv(rows),
        "table.tex": tables.latex_table(rows, pages.REACH_CAPTION).encode(),
        **{
            f"{name}.{kind}": as_file(figure, kind)
            for name, figure in figures.items()
            for kind in ("pdf", "png")
        },
    }


def _problems(rows: Sequence[Row]) -> Iterator[str]:
    """What makes this table less than a fair comparison."""
    if len({(row["tier"], row["obs_type"]) for row in rows}) > 1:
        yield "These entrants did not all have the same budget and observations."
    if any(row["tier"] == "quick" for row in rows):
        yield "The quick tier is a first look, with one seed unless more are asked for."
    for row in rows:
        if missing := [name for name in SKILLS if name not in row["skills"]]:
            yield f"{row['label']} has no score, as it lacks {', '.join(missing)}."
        elif len({len(cell["seeds"]) for cell in row["skills"].values()}) > 1:
            yield f"{row['label']} has more seeds on some skills than on others."
