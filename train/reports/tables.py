"""Tables as CSV, Markdown, HTML and LaTeX, in which users' text stays text."""

import csv
import html
import io
import re
from collections.abc import Container, Iterable, Sequence
from typing import Any

_FORMULA = re.compile(r"^(?=\s*[=+\-@]|[\t\r\n])")
_MARKUP = re.compile(r"[\\`*\[\]<>|&~$#]|(?<![^\W_])_|_(?![^\W_])")
_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {sign: f"{{{sign}}}" for sign in "[*"}  # after a row's end, these would be its argument
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


def csv_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> bytes:
    """Text that a spreadsheet would run gets a leading quote. The BOM tells Excel it is UTF-8."""
    file = io.StringIO()
    csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows(
        [_FORMULA.sub("'", cell) if isinstance(cell, str) else cell for cell in row]
        for row in [header, *rows]
    )
    return file.getvalue().encode("utf-8-sig")


def markdown_text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.splitlines()))


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [list(map(markdown_text, row)) for row in [header, *rows]]
    lines.insert(1, ["---"] * len(header))
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def html_table(
    header: Sequence[str], rows: Iterable[Sequence[str]], marked: Container[int] = ()
) -> str:
    """The rows with `marked` numbers get the class `marked`."""
    head = "".join(f"<th>{html.escape(name)}</th>" for name in header)
    body = "".join(
        "<tr"
        + ' class="marked"' * (number in marked)
        + ">"
        + "".join(f"<td>{html.escape(cell)}</td>" for cell in row)
        + "</tr>\n"
        for number, row in enumerate(rows)
    )
    return f"<table>\n<thead><tr>{head}</tr></thead>\n<tbody>\n{body}</tbody>\n</table>\n"


def latex_text(text: str) -> str:
    return " ".join(text.splitlines()).translate(_LATEX)
