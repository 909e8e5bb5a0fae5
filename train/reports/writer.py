"""A report is stated once, as sections. This sets it in every form, each with its warnings."""

import base64
import hashlib
import html
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from endless_hero.checks import UserError
from endless_hero.storage.formats import Format
from endless_hero.train.folders.folder import Folder
from endless_hero.train.reports.charts import Chart
from endless_hero.train.reports.tables import (
    Table,
    csv_table,
    latex_table,
    markdown_table,
    markdown_text,
)

MANIFEST, MANIFEST_FORMAT = ".report-files.json", Format()
# Releases up to 0.2.0 kept no manifest. Their reports are known by these lines of report.md.
_EARLIER_REPORT = re.compile(
    rb"^(# Endless Hero, memory-v1|# Generalisation to unseen looks|IQM is the interquartile mean "
    rb"over seeds, and its interval a percentile bootstrap's\.)$",
    re.MULTILINE,
)
_HEAD = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<style>
body { font: 16px/1.5 system-ui, sans-serif; max-width: 70rem; margin: 2rem auto; padding: 1rem }
table { display: block; overflow-x: auto; border-collapse: collapse; font-size: 14px }
th, td { padding: .3rem .7rem; border-bottom: 1px solid #ddd; text-align: left }
img { max-width: 100% }
</style>
"""


class Section(NamedTuple):
    title: str
    text: str = ""
    table: Table | None = None
    charts: Mapping[str, Chart] = {}
    """By the names of their files."""
    printed: Table | None = None
    """A main section's table, as the terminal shows it. Main sections also go into LaTeX."""


def write_report(
    path: str | Path,
    title: str,
    warnings: Sequence[str],
    sections: Sequence[Section],
    data: Mapping[str, Table | None],
    overwrite: bool = False,
) -> dict[str, Any]:
    """Replace the last report in `path`. `data` has the CSV files' tables, by name.

    Returns the files, with the warnings and the tables for a command to print.
    """
    import markdown_it

    charts = {name: chart for section in sections for name, chart in section.charts.items()}
    pngs = {f"{name}.png": chart.render() for name, chart in charts.items()}
    markdown = _markdown(title, warnings, sections)
    page = markdown_it.MarkdownIt("js-default").render(markdown)
    for name, png in pngs.items():  # afterwards, as the parser is slow over so long a link
        link = f"data:image/png;base64,{base64.b64encode(png).decode()}"
        page = page.replace(f'<img src="{name}"', f'<img src="{link}"')
    printed = [[f"{own.title}. {own.text}", *own.printed] for own in sections if own.printed]
    latex = (
        latex_table(own.table, " ".join([f"{own.title}.", own.text, *warnings]))
        for own in sections
        if own.table and own.printed
    )
    files = {
        "report.html": f"{_HEAD}<title>{html.escape(title)}</title>\n{page}".encode(),
        "report.md": markdown.encode(),
        "table.tex": "".join(latex).encode(),
        **{f"{name}.csv": csv_table(*table) for name, table in data.items() if table},
        **{f"{name}.pdf": chart.render("pdf") for name, chart in charts.items()},
        **pngs,
    }
    written = _replace(Folder(path), files, overwrite)
    return {"warnings": list(warnings), "tables": printed, "files": written}


def _markdown(title: str, warnings: Sequence[str], sections: Sequence[Section]) -> str:
    blocks = [f"# {markdown_text(title)}\n"]
    if warnings:
        blocks += ["## Take care\n", "".join(f"- {markdown_text(own)}\n" for own in warnings)]
    for section in (own for own in sections if own.table or own.charts):
        blocks += [f"## {markdown_text(section.title)}\n", f"{markdown_text(section.text)}\n"]
        blocks += [markdown_table(*section.table)] if section.table else []
        blocks += [f"![{name}.png]({name}.png)\n" for name in section.charts]
    return "\n".join(blocks)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _replace(folder: Folder, files: Mapping[str, bytes], overwrite: bool) -> list[str]:
    """A file is replaced or removed only if it is still as an earlier report wrote it."""
    if folder.path.is_file():
        raise UserError(f"{folder.path} is a file: name a folder for the report")
    with folder.claimed():
        there = {own.name: own for own in folder.path.iterdir()}
        written = {}
        if MANIFEST in there:
            written = MANIFEST_FORMAT.read(there[MANIFEST], ["files"])["files"]
        elif "report.md" in there and _EARLIER_REPORT.search(there["report.md"].read_bytes()):
            overwrite = True
        ours = [n for n in there if n in written and written[n] == _digest(there[n].read_bytes())]
        if not overwrite and (others := sorted(there.keys() & files.keys() - set(ours))):
            raise UserError(
                f"the report would replace {there[others[0]]}, which no report wrote or which was "
                "edited: move it, or write the report in another folder"
            )
        for name in ours:
            there[name].unlink()
        digests = {name: _digest(content) for name, content in files.items()}
        folder.write_json(MANIFEST, MANIFEST_FORMAT, {"files": digests})
        return [str(folder.write(name, content)) for name, content in files.items()]
