"""A report's tables, as a header and rows of text."""

from collections.abc import Callable, Sequence
from typing import Any

from endless_hero.suite import protocol
from endless_hero.suite.skills import SKILLS
from endless_hero.train.reports.tables import csv_table, latex_text
from endless_hero.train.studies.suite.comparing import Row, standings

Text = tuple[list[str], list[list[str]]]
MISSING = "-"


def _by_skill(rows: Sequence[Row], cell_text: Callable[[Row], str]) -> list[list[str]]:
    return [
        [cell_text(row["skills"][name]) if name in row["skills"] else MISSING for name in SKILLS]
        for row in rows
    ]


def _labelled(rows: Sequence[Row], cells: Sequence[Sequence[str]]) -> list[list[str]]:
    return [[row["label"], *own] for row, own in zip(rows, cells, strict=True)]


def _median(cell: Row) -> str:
    return f"{cell['median']:g}" + "*" * bool(cell["collapsed"])


def _spread(cell: Row) -> str:
    return "{}\N{EN DASH}{}".format(*cell["interval"]) if len(cell["reach"]) > 1 else ""


def _score(row: Row) -> str:
    return MISSING if row["score"] is None else f"{row['score']:.2f}"


def _score_spread(row: Row) -> str:
    return "{:.2f}\N{EN DASH}{:.2f}".format(*row["score_interval"]) if row["score_interval"] else ""


def _with(figure: str, spread: str) -> str:
    return f"{figure} ({spread})" if spread else figure


def _share(value: float | None) -> str:
    return MISSING if value is None else f"{round(100 * value)}%"


def terminal_table(rows: Sequence[Row]) -> Text:
    cells = _by_skill(rows, _median)
    scored = [[_score(row), *own] for row, own in zip(rows, cells, strict=True)]
    return ["", "score", *SKILLS], _labelled(rows, scored)


def reach_table(rows: Sequence[Row]) -> Text:
    cells = _by_skill(rows, lambda cell: _with(_median(cell), _spread(cell)))
    scored = [
        [_with(_score(row), _score_spread(row)), *own] for row, own in zip(rows, cells, strict=True)
    ]
    header = ["", "score", *(f"{name}, {skill.unit}" for name, skill in SKILLS.items())]
    return header, _labelled(rows, scored)


def standings_table(rows: Sequence[Row]) -> Text:
    played = [name for name in SKILLS if any(name in row["skills"] for row in rows)]
    body = [
        [name, *(", ".join(own) or MISSING for own in standings(rows, name))] for name in played
    ]
    return ["skill", "leads", "clearly behind"], body


def chances_table(rows: Sequence[Row]) -> Text:
    labels = [row["label"] for row in rows]
    cells = [[_share(row["beats"].get(label)) for label in labels] for row in rows]
    return ["", *labels], _labelled(rows, cells)


def shares_table(rows: Sequence[Row], figure: str) -> Text:
    return ["", *SKILLS], _labelled(rows, _by_skill(rows, lambda cell: _share(cell[figure])))


def skills_table() -> Text:
    header = ["skill", "the player must", "ladder", "judged by", "floor", "pass mark"]
    body = []
    for name, skill in SKILLS.items():
        floor, first, top = skill.floor(skill.sizes[0]), skill.sizes[0], skill.sizes[-1]
        marks = (f"{own:.3f}" for own in (floor, floor + protocol.PASS_MARK * (1 - floor)))
        body.append([name, skill.demand, f"{first} to {top:,} {skill.unit}", skill.figure, *marks])
    return header, body


def cost_table(rows: Sequence[Row]) -> Text:
    def count(value: int | None) -> str:
        return MISSING if value is None else f"{value:,}"

    cells = [
        [
            *(count(row[key]) for key in ("parameters", "state_size", "steps")),
            f"{row['seconds']:,.1f}",
            str(max(len(cell["seeds"]) for cell in row["skills"].values())),
        ]
        for row in rows
    ]
    header = ["", "parameters", "numbers in its state", "steps a run", "seconds a run", "seeds"]
    return header, _labelled(rows, cells)


def collapses_table(rows: Sequence[Row]) -> Text:
    return ["", *SKILLS], _labelled(
        rows, _by_skill(rows, lambda cell: ", ".join(map(str, cell["collapsed"])) or "none")
    )


def table_csv(rows: Sequence[Row]) -> bytes:
    header = ["entrant", "reference", "tier", "obs_type", "score", "skill", "unit", "seeds"]
    header += ["median", "low", "high", "collapsed", "twin", "carry", "parameters", "state_size"]
    body = [
        [
            *(row[key] for key in ("label", "reference", "tier", "obs_type", "score")),
            *(name, cell["unit"], len(cell["seeds"]), cell["median"], *cell["interval"]),
            *(len(cell["collapsed"]), cell["twin"], cell["carry"]),
            *(row["parameters"], row["state_size"]),
        ]
        for row in rows
        for name, cell in row["skills"].items()
    ]
    return csv_table(header, body)


def runs_csv(rows: Sequence[Row]) -> bytes:
    figures = ("reach", "carry", "steps", "seconds")
    body: list[list[Any]] = [
        [row["label"], name, seed, *(run[key] for key in figures), bool(run["unstruck"])]
        for row in rows
        for name, cell in row["skills"].items()
        for seed, run in zip(cell["seeds"], cell["runs"], strict=True)
    ]
    return csv_table(["entrant", "skill", "seed", *figures, "collapsed"], body)


def latex_table(rows: Sequence[Row], caption: str) -> str:
    """It needs the packages booktabs and graphicx. Each skill's best median is bold."""

    def figure(text: str, spread: str, is_best: bool) -> str:
        text = rf"\textbf{{{latex_text(text)}}}" if is_best else latex_text(text)
        return text + rf" {{\scriptsize ({spread})}}".replace("\N{EN DASH}", "--") * bool(spread)

    lines = []
    for row in rows:
        cells = [latex_text(row["label"]), figure(_score(row), _score_spread(row), False)]
        for name in SKILLS:
            cell = row["skills"].get(name)
            leads = bool(cell) and row["label"] in standings(rows, name)[0]
            cells.append(figure(_median(cell), _spread(cell), leads) if cell else MISSING)
        lines.append(" & ".join(cells) + r" \\")
    return "\n".join(
        [
            r"% Needs \usepackage{booktabs,graphicx}",
            r"\begin{table}",
            r"\centering",
            rf"\caption{{{latex_text(caption)}}}",
            r"\resizebox{\linewidth}{!}{%",
            rf"\begin{{tabular}}{{l{'r' * (1 + len(SKILLS))}}}",
            r"\toprule",
            " & ".join(["", "score", *SKILLS]) + r" \\",
            " & ".join(["", "", *(f"({skill.unit})" for skill in SKILLS.values())]) + r" \\",
            r"\midrule",
            *lines,
            r"\bottomrule",
            r"\end{tabular}}",
            r"\end{table}",
            "",
        ]
    )
