"""Measure the engine's speed on one core, under random play, resets included."""

import argparse
from typing import Any

from endless_hero.checks import Number, check, check_name
from endless_hero.cli.arguments import Parser, add_table
from endless_hero.cli.output import print_table
from endless_hero.envs.registry import ENV_IDS
from endless_hero.options import check_options


def add_arguments(parser: Parser) -> None:
    parser.flag("--env ID", "", "Hero-v0")
    add_table(parser, "options", "Reset options.")
    parser.flag("--seconds S", "Time for each case.", 2.0)


def run(args: argparse.Namespace) -> dict[str, Any]:
    from endless_hero.envs import timing as bench

    check_name("env", args.env, ENV_IDS)
    seconds = check("seconds", args.seconds, Number(0.001, 3_600))
    return {
        "env": args.env,
        "steps_per_second": bench.measure(args.env, check_options(args.options or {}), seconds),
        "startup_seconds": bench.startup_seconds(args.env),
    }


def show(result: dict[str, Any]) -> None:
    rates = result["steps_per_second"]
    print_table(
        [result["env"], "steps/s"], ([name, f"{rate:,.0f}"] for name, rate in rates.items())
    )
    print(f"Import and the first step, in a fresh process: {result['startup_seconds']:.2f} s")
