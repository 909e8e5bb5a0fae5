"""Rewrite the generated tables in docs/. With --check, only see if they are current."""

import inspect
import re
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import check_tables
import result_tables

from endless_hero.cli.arguments import default_text
from endless_hero.curricula import SCHEDULERS
from endless_hero.floors import guessing_floor
from endless_hero.looks import CHANGES
from endless_hero.models import CORES
from endless_hero.options import DIFFICULTIES, IMPLIED, OPTIONS
from endless_hero.suite import reference
from endless_hero.suite.suites import CURRICULA, MEMORY, Suite
from endless_hero.train.config import with_names
from endless_hero.train.config.parts import agents
from endless_hero.train.folders.shipped import ShippedAgent
from endless_hero.train.reports.tables import markdown_table
from endless_hero.train.settings import SETTINGS
from endless_hero.train.studies.suite import core_report, teacher_report
from endless_hero.train.studies.suite.comparing import compare
from endless_hero.train.studies.suite.tables import chosen

DOCS = Path(__file__).resolve().parent.parent / "docs"
BLOCK = re.compile(r"<!-- table: (\w+) -->\n.*?<!-- end -->", re.DOTALL)


def table(header: Sequence[str], rows: Iterable[Iterable[Any]]) -> str:
    lines = (header, ["---"] * len(header), *rows)
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def briefly(kind: Any) -> str:
    text = str(kind).replace("a whole number from", "whole,")
    return re.sub("a number from |one of | of names and values", "", text)


def settings_table(settings: Mapping[str, Mapping[str, Any]]) -> str:
    rows = (
        (f"`{name}`", default_text(name, own), briefly(own["kind"]), with_names(own["doc"]))
        for name, own in settings.items()
    )
    return table(("name", "default", "takes", "meaning"), rows)


def first_paragraph(documented: type) -> str:
    return " ".join((inspect.getdoc(documented) or "").split("\n\n")[0].split())


def core_arguments(core: type) -> str:
    _width, *arguments = inspect.signature(core).parameters.values()
    return ", ".join(f"`{own.name}` ({str(own.default).lower()})" for own in arguments)


def floors_table() -> str:
    riff = ("success", False), ("progress", False), ("progress", True)
    figures = {
        "blind": [("accuracy", False)],
        "echo": [("accuracy", False), *riff],
        "mystery": riff,
        "encore": [("success", False), ("progress", True)],
        "cue": [("accuracy", False), *riff],
        "capo": [("accuracy", False), *riff],
    }

    def row(mode: str, figure: str, endless: bool) -> list[str]:
        floors = (
            guessing_floor(mode=mode, endless=endless, difficulty=level) for level in DIFFICULTIES
        )
        game = f"endless {mode}" if endless else mode
        return [f"{game} `{figure}`", *(f"{floor[figure]:.3g}" for floor in floors)]

    rows = (row(mode, *figure) for mode in figures for figure in figures[mode])
    return table(("floor", *DIFFICULTIES), rows)


def agents_table() -> str:
    def row(name: str, agent: ShippedAgent) -> list[str]:
        card, config = agent.card(), agent.config()
        form = ".2f" if card["figure"] == "progress" else ".1%"
        size = sum(path.stat().st_size for path in agent.agent_files())
        return [
            *(f"`{own}`" for own in (name, config.env, config.obs_type or "rgb", config.model)),
            f"{round(size, -4) / 1e6:.2f} MB",
            f"`{card['figure']}`",
            *(format(card["scores"][level], form) for level in DIFFICULTIES),
        ]

    header = "name", "id", "reads", "core", "size", "figure", *DIFFICULTIES
    return table(header, (row(name, ShippedAgent(path)) for name, path in agents().items()))


def suite_table(
    suite: Suite, make: Callable[..., Any], rewards: str = "now", algo: str = "ppo"
) -> str:
    shipped = (own for own in reference(suite.name) if own.entry.settings["algo"] == algo)
    rows = compare([own for own in shipped if own.entry.rewards == rewards])
    return markdown_table(*make(suite, rows)) if rows else ""


def core_costs(suite: Suite, rows: Sequence[Any]) -> tuple[Any, Any]:
    keys = "parameters", "state_size", "seconds"
    body = [[row["name"], chosen(row), *(f"{row[key]:,.0f}" for key in keys)] for row in rows]
    return ["", "chosen candidate", "parameters", "numbers in its state", "seconds a climb"], body


def teacher_gains(suite: Suite, rows: Sequence[Any]) -> tuple[Any, Any]:
    header, body = teacher_report.gains_table(suite, rows) or ([], [])
    choices = {row["label"]: chosen(row) for row in rows}
    return [*header, "chosen candidate"], [[*line, choices[line[0]]] for line in body]


TABLES = {
    **{name: table(*parts) for name, parts in (result_tables.TABLES | check_tables.TABLES).items()},
    "agents": agents_table(),
    "options": settings_table(OPTIONS),
    "settings": settings_table(SETTINGS),
    "cores": table(
        ("`model`", "`model_args`", "memory"),
        ((f"`{name}`", core_arguments(own), first_paragraph(own)) for name, own in CORES.items()),
    ),
    "schedulers": table(
        ("`curriculum`", "class", "how it chooses"),
        (
            (f"`{name}`", f"`{own.__name__}`", first_paragraph(own))
            for name, own in SCHEDULERS.items()
        ),
    ),
    "difficulties": table(
        ("`difficulty`", *(f"`{name}`" for name in IMPLIED)),
        ((name, *values.values()) for name, values in DIFFICULTIES.items()),
    ),
    "changes": table(
        ("kind", "changes"),
        ((kind, ", ".join(f"`{name}`" for name in names)) for kind, names in CHANGES.items()),
    ),
    "floors": floors_table(),
    "memory": suite_table(MEMORY, core_report.reach_table),
    "memory_late": suite_table(MEMORY, core_report.reach_table, rewards="late"),
    "memory_pqn": suite_table(MEMORY, core_report.reach_table, algo="pqn"),
    "memory_costs": suite_table(MEMORY, core_costs),
    "teachers": suite_table(CURRICULA, teacher_report.mastery_table),
    "teacher_gains": suite_table(CURRICULA, teacher_gains),
}

if __name__ == "__main__":
    for page in (DOCS.parent / "README.md", *DOCS.glob("*.md")):
        text = page.read_text(encoding="utf-8")
        fresh = BLOCK.sub(
            lambda found: f"<!-- table: {found[1]} -->\n{TABLES[found[1]]}<!-- end -->", text
        )
        if fresh != text and "--check" in sys.argv:
            raise SystemExit(f"{page.name} has an outdated table: run make docs")
        if fresh != text:
            page.write_text(fresh, encoding="utf-8")
