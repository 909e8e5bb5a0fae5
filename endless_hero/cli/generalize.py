"""Train on looks of levels 0 and 1 and test on levels 2, 3 and 4, or test existing runs."""

import argparse
from pathlib import Path
from typing import Any

from endless_hero.checks import UserError
from endless_hero.cli.arguments import Parser, add_workers
from endless_hero.cli.output import print_report as show
from endless_hero.cli.sweep import add_faulty_core, exit_code
from endless_hero.cli.train import add_settings

__all__ = ["add_arguments", "exit_code", "run", "show"]


def add_arguments(parser: Parser) -> None:
    parser.add_argument(
        "sources",
        nargs="*",
        metavar="PRESET|FILE.toml|RUN",
        help="What to train (default: the preset looks), or one or more runs to test.",
    )
    parser.flag("--algo NAME...", "Learners to compare.")
    parser.add_argument(
        "--seeds", "--seed", nargs="+", type=int, metavar="N", help="Default: 0 1 2."
    )
    parser.flag("--episodes N", "For each look. Default: 3.", type=int)
    add_workers(parser, "sweeps/generalize, or RUN/generalization")
    add_faulty_core(parser)
    add_settings(
        parser, leave_out=("algo", "seed", "episodes", "interim_episodes", "interim_tasks")
    )


def run(args: argparse.Namespace) -> dict[str, Any]:
    from endless_hero.train import generalize, generalize_runs
    from endless_hero.train.config import PRESETS
    from endless_hero.train.settings import SETTINGS

    names = (*SETTINGS, "seeds", "workers", "ray")
    given = {name: value for name in names if (value := getattr(args, name, None)) is not None}
    if any(source not in PRESETS and Path(source).is_dir() for source in args.sources):
        if extra := given.keys() - {"options", "episodes"}:
            raise UserError(
                f"runs that exist are only tested, so {', '.join(sorted(extra))} cannot apply"
            )
        return generalize_runs(args.sources, args.dir, **given)
    if len(args.sources) > 1:
        raise UserError("give one preset or file, or else run folders")
    renamed = {"algo": "algos", "episodes": "interim_episodes"}
    given = {renamed.get(name, name): value for name, value in given.items()}
    given["allow_faulty_core"] = args.allow_faulty_core
    return generalize(next(iter(args.sources), None), args.dir, **given)
