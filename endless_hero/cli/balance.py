"""Test whether difficulty rises smoothly across versions, and whether skill beats chance."""

import argparse
from pathlib import Path
from typing import Any

from endless_hero.cli.arguments import add_table, add_workers
from endless_hero.cli.output import print_report as show
from endless_hero.storage.files import dated_paths

__all__ = ["add_arguments", "exit_code", "run", "show"]

_OVER_THE_FILE = {
    "env": (str, "ID", "Default: Hero-v0, or a ladder's own."),
    "metric": (str, "NAME", "Default: accuracy, or progress in endless play."),
    "episodes": (int, "N", "For each player and version. Default: 400."),
    "seed": (int, "N", "Default: 0."),
    "replays": (Path, "DIR", "People's replays. Default: replays, if there is such a folder."),
    "against": (Path, "REPORT.json", "A saved report to look for drift from."),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        nargs="?",
        metavar="FILE.toml",
        help="The versions and the panel. Default: easy to expert, with the scripted players.",
    )
    for name, (kind, metavar, doc) in _OVER_THE_FILE.items():
        parser.add_argument(f"--{name}", type=kind, metavar=metavar, help=doc)
    add_table(parser, "options", "Reset options for every version.")
    parser.add_argument("--check", action="store_true", help="Exit 1 on a flag or on drift.")
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="The report's folder. Default: a new one in runs."
    )
    parser.add_argument("--overwrite", action="store_true", help="Replace the report in --out.")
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
        **{name: getattr(args, name) for name in (*_OVER_THE_FILE, "options")},
    )
    return report | {"check": args.check}


def exit_code(result: dict[str, Any]) -> int:
    return int(result["check"] and not result["passed"])
