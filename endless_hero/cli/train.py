"""Train an agent. With no arguments: recurrent PPO from pixels on Hero-v0, easy to expert."""

import argparse
import os
import sys
from collections.abc import Collection
from pathlib import Path
from typing import Any

from endless_hero.checks import Flag, Number, Table, Whole
from endless_hero.cli.arguments import Parser, add_table, parse_value
from endless_hero.cli.output import PRIVILEGED, figure_text, print_table

_OF_FRONTIERS = ("frontier", "forgetting")


def add_arguments(parser: Parser) -> None:
    from endless_hero.train.config import PRESETS

    parser.add_argument(
        "source",
        nargs="?",
        metavar="PRESET|FILE.toml",
        help=f"Settings over the recipe's, and under the flags. Presets: {', '.join(PRESETS)}.",
    )
    parser.flag("--run-dir DIR", "Default: a new folder under runs/.")
    parser.flag("--resume", "Go on with the run in --run-dir.")
    parser.flag(
        "--auto-resume",
        "Go on with the run in --run-dir, or start it if there is none: for requeued jobs.",
    )
    parser.flag("--code-changed", "Resume though your own code was edited.")
    parser.flag(
        "--print-config",
        "Print every setting of the run, as TOML that train accepts, and train nothing.",
    )
    add_settings(parser)


def add_settings(parser: Parser, leave_out: Collection[str] = ()) -> None:
    from endless_hero.train.settings import SETTINGS

    for name, setting in SETTINGS.items():
        if name in leave_out:
            continue
        kind, flag = setting["kind"], f"--{name.replace('_', '-')}"
        doc = setting["doc"]
        if isinstance(kind, Table):
            add_table(parser, name, doc)
        elif isinstance(kind, Flag):
            parser.add_argument(flag, action=argparse.BooleanOptionalAction, help=doc)
        elif isinstance(kind, Whole | Number):
            parser.add_argument(flag, type=_number, metavar="N", help=doc)
        else:
            parser.add_argument(flag, metavar="NAME", help=doc)


def _number(text: str) -> Any:
    value = parse_value(text)
    return int(value) if isinstance(value, float) and value.is_integer() else value  # as in 1e6


def run(args: argparse.Namespace) -> dict[str, Any] | None:
    from endless_hero.train import train
    from endless_hero.train.settings import SETTINGS

    settings = {name: getattr(args, name) for name in SETTINGS}
    if args.print_config:
        return _whole_config(args, settings)
    summary = train(
        args.source,
        run_dir=args.run_dir,
        resume=args.resume,
        auto_resume=args.auto_resume,
        code_changed=args.code_changed,
        **settings,
    )
    return summary if os.environ.get("RANK", "0") == "0" else None  # torchrun's ranks report once


def _whole_config(args: argparse.Namespace, settings: dict[str, Any]) -> dict[str, Any]:
    from endless_hero.train.config.resolving import used_settings
    from endless_hero.train.config.sources import read_layers
    from endless_hero.train.runs.starting import plan_start

    goes_on = args.run_dir and (args.resume or args.auto_resume)
    asked, run_dir = read_layers(args.source, settings), args.run_dir if goes_on else None
    return used_settings(
        plan_start(asked, run_dir, args.resume, args.auto_resume, args.code_changed).config
    )


def show(summary: dict[str, Any]) -> None:
    from endless_hero.train.config.resolving import as_toml
    from endless_hero.train.figures import meaningful_means

    if "evaluation" not in summary:
        sys.stdout.buffer.write(as_toml(summary).encode())  # TOML is UTF-8 on any system
        return
    print(
        f"Trained for {summary['steps']:,} steps in {summary['training_seconds']:.0f} s. "
        f"The agent has {summary['parameters']:,} parameters."
    )
    if results := summary["evaluation"]:
        first = next(iter(results.values()))
        means = {task: meaningful_means(own) for task, own in results.items()}
        for key, value in summary["curriculum"].items():
            task, _, name = key.partition("/")
            if name and (row := means.get(summary["target"] if task == "target" else task)):
                row[name] = value
        names = [
            name
            for name in ("precision", "accuracy", "progress", "success", "return", *_OF_FRONTIERS)
            if any(name in own for own in means.values())
        ]
        played = "episodes of its training songs in" if first["seen"] else "unseen episodes of"
        print(f"On {first['episodes']} {played} {first['env']} each:")
        print_table(
            ["", *names],
            (
                [task, *(figure_text(name, own.get(name)) for name in names)]
                for task, own in means.items()
            ),
        )
        for task, own in results.items():
            if own["capped"]:
                print(f"{task}: {own['capped']} episodes reached the cap of {own['cap']:,} steps.")
    if summary["collapse"]:
        print(f"The run collapsed: {summary['collapse']}.")
    if summary["privileged"]:
        print(PRIVILEGED)
    for label, key in ("Run folder", "run_dir"), ("Learning curve", "curve"), ("GIF", "gif"):
        if summary[key]:
            print(f"{label}: {summary[key]}")
    if summary["videos"]:
        print(f"Videos of promotions: {Path(summary['videos'][0]).parent}")
