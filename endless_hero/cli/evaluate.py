"""Score a run or a bot on unseen songs."""

import argparse
from typing import Any

from endless_hero.cli.arguments import add_player, player_arguments
from endless_hero.cli.output import PRIVILEGED, figure_text, print_table

NAME = "eval"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    from endless_hero.train.evaluation import DEFAULT_CAP

    add_player(parser, episodes=100)
    parser.add_argument(
        "--cap",
        type=int,
        default=DEFAULT_CAP,
        metavar="N",
        help=f"Steps at which an endless episode is cut off. Default: {DEFAULT_CAP}.",
    )


def run(args: argparse.Namespace) -> dict[str, Any]:
    from endless_hero.train import evaluate

    return evaluate(args.player, args.env, cap=args.cap, **player_arguments(args))


def show(result: dict[str, Any]) -> None:
    from endless_hero.train.figures import describe_options

    task = f"{result['env']} {describe_options(result['options'])}".strip()
    print(f"{result['player']} on {task}, {result['episodes']:,} episodes")
    print_table(
        ["", "mean", "standard error"],
        (
            [name, figure_text(name, mean), figure_text(name, result["standard_errors"][name])]
            for name, mean in result["means"].items()
        ),
    )
    if result["cap"]:
        print(f"{result['capped']:,} episodes reached the cap of {result['cap']:,} steps.")
    if result["privileged"]:
        print(PRIVILEGED)
