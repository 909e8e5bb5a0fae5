"""Score a run or a bot on unseen songs, or score replays."""

import argparse
import itertools
from typing import Any

from endless_hero.checks import printable
from endless_hero.cli.arguments import Parser, add_cap, add_player, player_arguments
from endless_hero.cli.output import PRIVILEGED, figure_text, print_table

NAME = "eval"
COMPARED = ("score", "accuracy", "progress", "success")


def add_arguments(parser: Parser) -> None:
    add_player(parser, episodes=100)
    parser.flag(
        "--versus BOT|RUN...",
        "With replays: agents that play the same songs, for the same table.",
        action="extend",
    )
    add_cap(parser)


def run(args: argparse.Namespace) -> dict[str, Any]:
    from endless_hero.train import evaluate

    return evaluate(
        args.player, args.env, cap=args.cap, versus=args.versus or (), **player_arguments(args)
    )


def show(result: dict[str, Any]) -> None:
    groups = result.get("groups", [result])
    if len(groups) == 1:
        _show_one(result)
    else:
        _show_groups(groups)
    if any(group.get("unfinished") for group in groups):
        print("A game that was cut short, by its player or by the cap, is scored as it stood.")


def _task_text(result: dict[str, Any]) -> str:
    from endless_hero.curricula.mix import describe_options

    against = f" against {result['rival']}" if "rival" in result else ""
    return printable(f"{result['env']}{against} {describe_options(result['options'])}".strip())


def _show_groups(groups: list[dict[str, Any]]) -> None:
    for task, same_task in itertools.groupby(groups, _task_text):
        players = list(same_task)
        names = [name for name in COMPARED if name not in players[0]["meaningless"]]
        print(task)
        print_table(
            ["player", "kind", "games", *names],
            (
                [
                    group["player"] + " *" * group["privileged"],
                    "person" if group["by_person"] else "agent",
                    f"{group['episodes']:,}"
                    + f" ({group['unfinished']:,} cut)" * bool(group["unfinished"]),
                    *(figure_text(name, group["means"][name]) for name in names),
                ]
                for group in players
            ),
        )
    if any(group["privileged"] for group in groups):
        print(f"* {PRIVILEGED}")


def _show_one(result: dict[str, Any]) -> None:
    print(f"{result['player']} on {_task_text(result)}, {result['episodes']:,} episodes")
    print_table(
        ["", "mean", "standard error"],
        (
            [name, figure_text(name, mean), figure_text(name, result["standard_errors"][name])]
            for name, mean in result["means"].items()
            if name not in result["meaningless"]
        ),
    )
    if result["cap"]:
        print(f"{result['capped']:,} episodes reached the cap of {result['cap']:,} steps.")
    if result.get("seen"):
        print("It was trained on songs that were played here.")
    if result["privileged"]:
        print(PRIVILEGED)
