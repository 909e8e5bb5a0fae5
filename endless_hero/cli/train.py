"""Train an agent. With no arguments: recurrent PPO from pixels on Hero-v0, easy to expert."""

import argparse
import os
from collections.abc import Collection
from pathlib import Path
from typing import Any

from endless_hero.checks import Flag, Number, Table, Whole
from endless_hero.cli.arguments import add_table, default_text, parse_value
from endless_hero.cli.output import PRIVILEGED, figure_text, print_table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    from endless_hero.train.config import PRESETS

    parser.add_argument(
        "source",
        nargs="?",
        metavar="PRESET|FILE.toml",
        help=f"Settings for the flags to override. Presets: {', '.join(PRESETS)}.",
    )
    parser.add_argument("--run-dir", metavar="DIR", help="Default: a new folder under runs/.")
    parser.add_argument("--resume", action="store_true", help="Go on with the run in --run-dir.")
    parser.add_argument(
        "--auto-resume",
        action="store_true",
        help="Go on with the run in --run-dir, or start it if there is none: for requeued jobs.",
    )
    add_settings(parser)


def add_settings(parser: argparse.ArgumentParser, leave_out: Collection[str] = ()) -> None:
    from endless_hero.train.settings import SETTINGS

    for name, setting in SETTINGS.items():
        if name in leave_out:
            continue
        kind, flag = setting["kind"], f"--{name.replace('_', '-')}"
        doc = f"{setting['doc']} Default: {default_text(name, setting)}."
        if isinstance(kind, Table):
            add_table(parser, name, setting["doc"])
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
    summary = train(
        args.source,
        run_dir=args.run_dir,
        resume=args.resume,
        auto_resume=args.auto_resume,
        **settings,
    )
    return summary if os.environ.get("RANK", "0") == "0" else None  # torchrun's ranks report once


def show(summary: dict[str, Any]) -> None:
    from endless_hero.train.figures import meaningful_means

    print(
        f"Trained for {summary['steps']:,} steps in {summary['training_seconds']:.0f} s. "
        f"The agent has {summary['parameters']:,} parameters."
    )
    if results := summary["evaluation"]:
        first = next(iter(results.values()))
        means = {task: meaningful_means(own) for task, own in results.items()}
        names = [
            name
            for name in ("precision", "accuracy", "progress", "success", "return")
            if any(name in own for own in means.values())
        ]
        print(f"On {first['episodes']} unseen episodes of {first['env']} each:")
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
