"""Results as text on standard output."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from endless_hero.checks import printable

PRIVILEGED = "Read ground_truth or was trained on it, which is privileged information."
_SHARES = ("accuracy", "hit_rate", "precision", "success")


def figure_text(name: str, value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:.1%}" if name in _SHARES else f"{value:,.2f}"


def print_report(result: Mapping[str, Any]) -> None:
    """What the report writer returns."""
    for caption, header, rows in result["tables"]:
        print(printable(caption))
        print_table(header, rows)
    for warning in result["warnings"]:
        print(printable(warning))
    print(f"Report: {result['files'][0]}")


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(*map(printable, header), box=box.SIMPLE_HEAD)
    for number, column in enumerate(table.columns):
        column.justify = "right" if number else "left"
        column.overflow = "fold"  # a narrow terminal must not cut a name or a number short
    for row in rows:
        table.add_row(*map(printable, row))
    width = None if sys.stdout.isatty() else 10_000  # a file or a pipe has room for whole names
    Console(width=width, markup=False, emoji=False, highlight=False).print(table)
