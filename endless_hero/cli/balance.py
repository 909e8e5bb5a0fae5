"""Test whether difficulty rises smoothly across versions, and whether skill beats chance."""

import argparse
from pathlib import Path
from typing import Any

from endless_hero.cli.arguments import Parser, add_table, add_workers
from endless_hero.cli.output import print_report as show
from endless_hero.storage.files import dated_paths

__all__ = ["add_arguments", "exit_code", "run", "show"]

_OVER_THE_FILE = ("env", "metric", "episodes", "seed", "replays", "against", "options")


def add_arguments(parser: Parser) -> None:
    parser.add_argument(
        "file",
        nargs="?",
        metavar="FILE.toml",
        help="The versions and the panel. Default: easy to expert, with the scripted players.",
    )
    parser.flag("--env ID", "Default: Hero-v0, or a ladder's own.")
    parser.flag("--metric NAME", "Default: accuracy, or progress in endless play.")
    parser.flag("--episodes N", "For each player and version. Default: 400.", type=int)
    parser.flag("--seed N", "Default: 0.", type=int)
    parser.flag("--replays DIR", "People's replays. Default: replays, if that exists.", type=Path)
    parser.flag("--against REPORT.json", "A saved report to look for drift from.", type=Path)
    add_table(parser, "options", "Reset options for every version.")
    parser.flag("--check", "Exit 1 on a flag or on drift.")
    parser.flag("--out DIR", "The report's folder. Default: a new one in runs.", type=Path)
    parser.flag("--overwrite", "Replace the report in --out.")
    add_workers(parser)


def run(args: argparse.Namespace) -> dict[str, Any]:
    from endless_hero.train.studies.balance import balance

    fresh = dated_paths(Path("runs"), "balance")
    report = balance(
        args.file,
        out=args.out or next(path for path in fresh if not path.exists()),
        overwrite=args.overwrite,
        workers=args.workers,
        ray=args.ray,
        **{name: getattr(args, name) for name in _OVER_THE_FILE},
    )
    return report | {"check": args.check}


def exit_code(result: dict[str, Any]) -> int:
    return int(result["check"] and not result["passed"])
