"""Measure seven kinds of memory in a core, beside reference results. Run it again to resume."""

import argparse
from typing import Any

from endless_hero.cli.arguments import add_table, add_workers
from endless_hero.cli.report import show
from endless_hero.cli.sweep import exit_code
from endless_hero.options import OBS_TYPES

__all__ = ["add_arguments", "exit_code", "run", "show"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model", metavar="NAME", help="The core: {cores}, or module:Class. Default: gru."
    )
    add_table(parser, "model_args", "Arguments for the core, the same on every skill.")
    parser.add_argument(
        "--tier",
        metavar="NAME",
        help="quick: one seed and a small budget, the default. standard: five seeds. "
        "long: ten times standard's steps.",
    )
    parser.add_argument("--skills", nargs="+", metavar="NAME", help="Default: all of {skills}.")
    parser.add_argument("--seeds", nargs="+", type=int, metavar="N", help="Default: the tier's.")
    parser.add_argument("--obs-type", metavar="T", help=f"Default: vector. Takes {OBS_TYPES}.")
    parser.add_argument(
        "--curriculum",
        metavar="NAME",
        help="A scheduler, or module:Class, that chooses the training sizes in the climb's place.",
    )
    parser.add_argument("--name", help="What the report calls it. Default: the core's name.")
    parser.add_argument(
        "--allow-faulty-core",
        action="store_true",
        help="Run a core that fails check_core. Every report then marks it.",
    )
    add_workers(parser, "suites/NAME-TIER")
    parser.add_argument("--device", help="cpu, the default, or cuda, cuda:N or auto.")
    parser.add_argument(
        "--wandb", metavar="MODE", help="offline, online or disabled. Default: as for train."
    )
    parser.add_argument("--wandb-project", metavar="NAME", help="Default: as for train.")


def run(args: argparse.Namespace) -> dict[str, Any]:
    from endless_hero.train import run_suite

    given = {name: own for name, own in vars(args).items() if own is not None}
    del given["command"], given["json"]
    return run_suite(directory=given.pop("dir", None), **given)
