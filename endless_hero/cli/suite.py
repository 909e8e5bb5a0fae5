"""Measure seven kinds of memory in a core, beside reference results. Run it again to resume."""

import argparse
from typing import Any

from endless_hero.cli.arguments import Parser, add_table, add_workers
from endless_hero.cli.report import show
from endless_hero.cli.sweep import add_faulty_core, exit_code
from endless_hero.options import OBS_TYPES

__all__ = ["add_arguments", "exit_code", "run", "show"]


def add_arguments(parser: Parser) -> None:
    parser.flag("--model NAME", "The core: {cores}, or module:Class. Default: gru.")
    add_table(parser, "model_args", "Arguments for the core, the same on every skill.")
    parser.flag(
        "--tier NAME",
        "quick: one seed and a small budget, the default. standard: five seeds. "
        "long: ten times standard's steps.",
    )
    parser.flag("--skills NAME...", "Default: all of {skills}.")
    parser.flag("--seeds N...", "Default: the tier's.", type=int)
    parser.flag("--obs-type T", f"Default: vector. Takes {OBS_TYPES}.")
    parser.flag(
        "--curriculum NAME",
        "A scheduler, or module:Class, that chooses the training sizes in the climb's place.",
    )
    parser.flag("--name NAME", "What the report calls it. Default: the core's name.")
    add_faulty_core(parser)
    add_workers(parser, "suites/NAME-TIER")
    parser.flag("--device DEVICE", "cpu, the default, or cuda, cuda:N or auto.")
    parser.flag("--wandb MODE", "offline, online or disabled. Default: as for train.")
    parser.flag("--wandb-project NAME", "Default: as for train.")


def run(args: argparse.Namespace) -> dict[str, Any]:
    from endless_hero.train import run_suite

    given = {name: own for name, own in vars(args).items() if own is not None}
    del given["command"], given["json"], given["trust"]
    return run_suite(directory=given.pop("dir", None), **given)
