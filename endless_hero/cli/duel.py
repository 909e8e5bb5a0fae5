"""Play a round robin of duels between bots and runs, and give their win rates."""

import argparse
from typing import Any

from endless_hero.checks import printable
from endless_hero.cli.arguments import Parser, add_table, parse_value
from endless_hero.cli.output import PRIVILEGED, print_table
from endless_hero.envs.registry import DUEL_IDS

_RECORD = ("won", "drawn", "lost", "win rate", "95% interval")


def add_arguments(parser: Parser) -> None:
    parser.add_argument(
        "players",
        nargs="+",
        metavar="RUN|BOT",
        help="Two or more: run folders, shipped agents ({agents}), bots (eager, patient, or any "
        "other) or module:Class. "
        "With arguments: '{player=\"patient\", waits_for=4}'.",
    )
    parser.flag("--env ID", f"{' or '.join(DUEL_IDS)}.", "DuelHero-v0")
    add_table(parser, "options", "Reset options, for all players.")
    parser.flag("--games N", "For each pair; even.", 50)
    parser.flag("--seed N", "", 0)
    parser.flag("--obs-type T", "For a module:Class.", "vector")


def run(args: argparse.Namespace) -> dict[str, Any]:
    from endless_hero.train.studies.round_robin import round_robin

    players = [parse_value(name) if name.startswith("{") else name for name in args.players]
    settings = {name: getattr(args, name) for name in ("options", "games", "seed", "obs_type")}
    return round_robin(players, args.env, **settings)


def show(result: dict[str, Any]) -> None:
    from endless_hero.curricula.mix import describe_options

    task = printable(f"{result['env']} {describe_options(result['options'])}".strip())
    print(f"{task}, {result['games']:,} games a pair. Win rates are of the decided games.")
    standings = result["standings"]
    print_table(
        ["player", *_RECORD],
        ([row["player"] + " *" * row["privileged"], *_cells(row)] for row in standings),
    )
    if len(standings) > 2:
        print_table(
            ["pair", *_RECORD],
            ([f"{row['player']} against {row['rival']}", *_cells(row)] for row in result["pairs"]),
        )
    if any(row["privileged"] for row in standings):
        print(f"* {PRIVILEGED}")


def _cells(row: dict[str, Any]) -> list[str]:
    counts = [f"{row[name]:,}" for name in ("wins", "draws", "losses")]
    if row["win_rate"] is None:
        return [*counts, "-", "-"]
    return [*counts, f"{row['win_rate']:.0%}", "{:.0%} to {:.0%}".format(*row["interval"])]
