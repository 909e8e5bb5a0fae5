"""Write a Minari dataset of a bot's or a run's episodes, or of replays."""

import argparse
from typing import Any

from endless_hero.checks import printable
from endless_hero.cli.arguments import Parser, add_cap, add_player, player_arguments
from endless_hero.cli.output import figure_text


def add_arguments(parser: Parser) -> None:
    add_player(parser, episodes=100)
    add_cap(parser)
    parser.flag(
        "--mistakes SHARE", "The share of steps, 0 to 1, that drop a note or add a stray one.", 0.0
    )
    parser.flag("--name NAME-v0", "Minari's id. Default: a new one, for env and player.")
    parser.flag(
        "--dir DIR", "The folder of datasets. Default: MINARI_DATASETS_PATH or ~/.minari/datasets."
    )


def run(args: argparse.Namespace) -> dict[str, Any]:
    from endless_hero.train import make_dataset

    own = {"name": args.name, "directory": args.dir, "mistakes": args.mistakes, "cap": args.cap}
    return make_dataset(args.player, args.env, **own, **player_arguments(args))


def show(result: dict[str, Any]) -> None:
    means = result["means"]
    figures = (
        f"{name} {figure_text(name, means[name])}"
        for name in ("return", "accuracy")
        if name in means
    )
    print(
        f"{result['dataset']}: {result['episodes']:,} episodes and {result['steps']:,} steps, "
        f"{result['mistaken_steps']:,} of them with a mistake added. Mean {', '.join(figures)}."
    )
    if result["privileged"]:
        print("Its player used ground_truth, which is privileged information.")
    print(printable(f"{result['bytes'] / 1e6:,.1f} MB in {result['path']}"))
