"""Plot a player's accuracy against the steps and the bits that it must hold."""

import argparse
from pathlib import Path
from typing import Any

from endless_hero.checks import UserError
from endless_hero.cli.arguments import Parser, add_player, player_arguments
from endless_hero.cli.output import PRIVILEGED, figure_text, print_table
from endless_hero.modes.registry import REGISTERED


def add_arguments(parser: Parser) -> None:
    add_player(parser, episodes=32, any_env=False)
    modes = ", ".join(name for name, mode in REGISTERED.items() if mode.size)
    parser.add_argument(
        "--sweep",
        nargs="+",
        action="append",
        default=[],
        metavar=("MODE", "N"),
        help=f"A mode, and if you like its sizes. May be repeated. Default: each of {modes}.",
    )
    for flag, option in (
        ("--delays", "blind's hidden_steps"),
        ("--riff-lengths", "echo's riff_length"),
    ):
        doc = f"Values of {option}; none skips it. Chooses both blind and echo."
        parser.add_argument(flag, type=int, nargs="*", metavar="N", help=doc)
    parser.flag("--plot FILE", "Default: profile.png, in the run's folder or here.", type=Path)
    parser.flag("--overwrite", "Replace the plot if it exists.")


def run(args: argparse.Namespace) -> dict[str, Any]:
    from endless_hero.train import profile
    from endless_hero.train.folders.shipped import ShippedAgent
    from endless_hero.train.players.player import Player

    try:
        sizes = {mode: list(map(int, values)) or None for mode, *values in args.sweep}
    except ValueError as error:
        raise UserError(f"--sweep takes a mode and then whole numbers: {error}") from None
    own_run = Player(args.player).run
    folder = Path() if own_run is None or isinstance(own_run, ShippedAgent) else own_run.path
    return profile(
        args.player,
        sizes=sizes,
        delays=args.delays,
        riff_lengths=args.riff_lengths,
        plot=args.plot or folder / "profile.png",
        overwrite=args.overwrite,
        **player_arguments(args),
    )


def show(result: dict[str, Any]) -> None:
    for sweep in result["sweeps"]:
        print(f"{result['player']} on {sweep['env']}, {result['episodes']} episodes a point")
        print_table(
            [sweep["option"], "steps", "bits", sweep["figure"], "95% interval", "twin", "floor"],
            (
                [
                    f"{point['value']}",
                    f"{point['memory_span']:.0f}",
                    f"{point['memory_bits']:.1f}",
                    f"{point['player']['accuracy']:.1%}",
                    f"{point['player']['low']:.1%} to {point['player']['high']:.1%}",
                    f"{point['twin']['accuracy']:.1%}",
                    figure_text("accuracy", point["floor"]),
                ]
                for point in sweep["points"]
            ),
        )
        if sweep["boundary"]:
            print(
                f"The picture changes at {sweep['option']}={sweep['boundary']}: see curtain_steps."
            )
    if result["privileged"]:
        print(PRIVILEGED)
    print(f"Plot: {result['plot']}")
