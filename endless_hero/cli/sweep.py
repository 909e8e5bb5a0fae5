"""Train or evaluate over a grid or a random search. Run it again to resume."""

import argparse
from typing import Any

from endless_hero.cli.arguments import Parser, add_workers
from endless_hero.cli.report import show

__all__ = ["add_arguments", "exit_code", "run", "show"]


def add_arguments(parser: Parser) -> None:
    parser.add_argument("source", metavar="FILE.toml", help="The sweep.")
    add_workers(parser, "sweeps/FILE")
    add_faulty_core(parser)


def add_faulty_core(parser: Parser) -> None:
    doc = "Run a core that check_core finds to leak. Every report then marks it."
    parser.flag("--allow-faulty-core", doc)


def run(args: argparse.Namespace) -> dict[str, Any]:
    from endless_hero.train import sweep

    how = {name: getattr(args, name) for name in ("workers", "ray", "allow_faulty_core")}
    return sweep(args.source, args.dir, **how)


def exit_code(result: dict[str, Any]) -> int:
    return int(bool(result["failures"]))
