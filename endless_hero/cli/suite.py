"""Rank a core, a learner or a curriculum beside the built-in ones. Run it again to resume."""

import argparse
from typing import Any

from endless_hero.cli.arguments import AddTable, Parser, add_table, add_workers
from endless_hero.cli.report import show
from endless_hero.cli.sweep import add_faulty_core, exit_code
from endless_hero.options import OBS_TYPES

__all__ = ["add_arguments", "exit_code", "run", "show"]


def add_arguments(parser: Parser) -> None:
    parser.flag(
        "--model NAME", "The core: {cores}, or module:Class. Default: gru, but mlp for DQN."
    )
    add_table(parser, "model_args", "Arguments for the core, the same on every skill.")
    parser.flag("--algo NAME", "The learner: {learners}, or module:Class. Default: ppo.")
    add_table(parser, "algo_args", "Arguments for the learner.")
    parser.flag("--skills NAME...", "Default: all of {skills}. Tuning keeps its four.")
    parser.flag("--rewards WHEN", "now, the default, or late: paid at the episode's end.")
    parser.flag("--obs-type T", f"Default: vector. Takes {OBS_TYPES}.")
    parser.flag(
        "--curriculum NAME",
        "A scheduler, direct, hand-written, or module:Class. It enters the curricula suite. With "
        "any flag above, it chooses the memory suite's training sizes instead.",
    )
    add_table(parser, "curriculum_args", "Arguments for the scheduler.")
    parser.flag("--challenges NAME...", "Default: all of {challenges}.")
    parser.flag(
        "--candidate KEY=VALUE...",
        "Settings to try in tuning, such as learning_rate=0.003 model_args.window=64, or a "
        "teacher's arguments. Repeat it for up to 4 candidates, or 3 of a teacher.",
        action=AddTable,
        dest="candidates",
    )
    parser.flag(
        "--tier NAME",
        "quick: one seed, the default. standard: five. long: five, with ten times the steps, "
        "in the memory suite.",
    )
    parser.flag("--seeds N...", "Default: the tier's.", type=int)
    parser.flag("--name NAME", "What the report calls it. Default: the core's or teacher's name.")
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
