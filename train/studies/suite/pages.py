"""A report's sections, written once and set both as one HTML page and as Markdown."""

import base64
import html
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from endless_hero.suite import protocol
from endless_hero.train.reports.tables import html_table, markdown_table, markdown_text
from endless_hero.train.studies.suite import tables
from endless_hero.train.studies.suite.comparing import Row

TITLE = f"Endless Hero, {protocol.NAME}"
REACH_CAPTION = (
    f"Reach on {protocol.NAME}: the largest size mastered within the budget, as the median over "
    "seeds with its interval. The score is the mean of log2(1 + reach), with its 95% interval. "
    "A * marks collapsed seeds, which are still counted."
)
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1c1c1c; background: #fff;
  max-width: 70rem; margin: 2rem auto; padding: 0 1rem; }
h2 { margin-top: 2.5rem; }
p { max-width: 48rem; }
.wide { overflow-x: auto; }
table { border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums; }
th, td { padding: .3rem .7rem; border-bottom: 1px solid #ddd; text-align: left; }
th { border-bottom: 2px solid #999; vertical-align: bottom; }
.figures td + td, .figures th + th { text-align: right; }
.figures td + td { white-space: nowrap; }
.marked { background: #efeaff; font-weight: 600; }
img { display: block; max-width: 100%; margin-top: 1rem; }
"""


class Section(NamedTuple):
    title: str
    text: str
    table: tables.Text | None = None
    figure: str | None = None
    by_entrant: bool = True


def sections(rows: Sequence[Row], problems: Sequence[str]) -> list[Section]:
    return [
        *([Section("Take care", " ".join(problems))] if problems else []),
        Section("Reach", REACH_CAPTION, tables.reach_table(rows), "radar"),
        Section(
            "Learning",
            "A run starts on the lowest rung of a skill's ladder, and moves up whenever it passes "
            "an exam on unseen songs, with its likeliest actions. A curve that is still rising "
            "would reach further on a longer tier.",
            figure="curves",
        ),
        Section(
            "Seeds",
            "An interval holds the true median with a chance of 93% or more. For five seeds it is "
            "their range. Fewer seeds also show their range, which promises less. An entrant is "
            "clearly behind if its interval lies below the leaders', with five seeds or more.",
            tables.standings_table(rows),
            "seeds",
            by_entrant=False,
        ),
        Section(
            "Who beats whom",
            "The chance that a seed of the row reaches further than a seed of the column, on a "
            "skill drawn at random. A tie counts half.",
            tables.chances_table(rows),
        ),
        Section(
            "Twins",
            f"A twin is the same game with nothing hidden. This is mastery at size "
            f"{protocol.TWIN_SIZE} after {protocol.TWIN_STEPS:,} steps on it, where 0% is the "
            "guessing floor and 100% is flawless. What an entrant loses from here to the skill "
            "itself is the cost of memory. What it loses here against mlp is the cost of carrying "
            "a memory that it does not need.",
            tables.shares_table(rows, "twin"),
        ),
        Section(
            "Beyond its training",
            "The final agent's mastery at twice the last size that it trained on, as the median "
            "over seeds. Below 0% it does worse than a guess.",
            tables.shares_table(rows, "carry"),
        ),
        Section(
            "Collapsed seeds",
            "These seeds' final agents never strike one of the lanes, on the last rung that they "
            "trained on. That is the best that mlp can do. In a core with memory it means that "
            "learning failed there, so the reach may say little about its memory.",
            tables.collapses_table(rows),
        ),
        Section(
            "Cost",
            "Parameters and state are the core's alone. Seconds are processor time, exams "
            "included. The reference was timed on another machine than yours.",
            tables.cost_table(rows),
        ),
        Section(
            "Skills and floors",
            "The floor is what guessing scores, here on the lowest rung. A rung is mastered at "
            f"{protocol.PASS_MARK:.0%} of the way from its floor to flawless.",
            tables.skills_table(),
            by_entrant=False,
        ),
    ]


def html_page(parts: Sequence[Section], rows: Sequence[Row], svgs: Mapping[str, bytes]) -> str:
    own = [number for number, row in enumerate(rows) if not row["reference"]]
    body = ["<p>Shaded rows are yours. The others are the reference results.</p>"] * bool(own)
    for part in parts:
        body.append(f"<h2>{html.escape(part.title)}</h2>\n<p>{html.escape(part.text)}</p>")
        if part.table:
            table = html_table(*part.table, marked=own if part.by_entrant else ())
            body.append(f'<div class="wide{" figures" * part.by_entrant}">\n{table}</div>')
        if part.figure:
            source = f"data:image/svg+xml;base64,{base64.b64encode(svgs[part.figure]).decode()}"
            body.append(f'<img alt="{html.escape(part.title)}: a figure" src="{source}">')
    head = '<meta charset="utf-8">\n<meta name="viewport" content="width=device-width">'
    return (
        f'<!doctype html>\n<html lang="en">\n<head>\n{head}\n<title>{TITLE}</title>\n'
        f"<style>{_STYLE}</style>\n</head>\n<body>\n<h1>{TITLE}</h1>\n"
        + "\n".join(body)
        + "\n</body>\n</html>\n"
    )


def markdown_page(parts: Sequence[Section]) -> str:
    blocks = [f"# {TITLE}\n"]
    for part in parts:
        blocks += [f"## {part.title}\n", f"{markdown_text(part.text)}\n"]
        blocks += [markdown_table(*part.table)] if part.table else []
        blocks += [f"![{part.title}]({part.figure}.png)\n"] if part.figure else []
    return "\n".join(blocks)
