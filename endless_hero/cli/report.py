"""Write the tables and plots of a sweep, a folder of runs, or one or more suite folders."""

import argparse
from pathlib import Path
from typing import Any

from endless_hero.checks import UserError, printable
from endless_hero.cli.arguments import Parser
from endless_hero.cli.output import print_report


def add_arguments(parser: Parser) -> None:
    parser.add_argument(
        "directories", nargs="+", metavar="DIR", help="The report goes in the first DIR/report."
    )
    parser.flag("--out DIR", "Write the report here instead.")
    parser.flag(
        "--metric NAME",
        "A key of the final info, or any that the runs logged, such as eval/easy/accuracy. "
        "Default: the sweep's, else accuracy or progress.",
    )
    parser.flag("--threshold N", "Also give the steps taken to reach this.", type=float)
    parser.flag("--heat-map AXIS", "Two axes to map. Default: up to six pairs.", nargs=2)


def run(args: argparse.Namespace) -> dict[str, Any]:
    from endless_hero.suite.results import is_suite_folder
    from endless_hero.train import report, report_suites

    first, *others = args.directories
    for_sweeps = {"metric": args.metric, "threshold": args.threshold, "heat_axes": args.heat_map}
    if not (others or is_suite_folder(Path(first))):
        return report(first, out=args.out, **for_sweeps)
    if any(value is not None for value in for_sweeps.values()):
        raise UserError("--metric, --threshold and --heat-map are for one sweep, not for suites")
    return report_suites(args.directories, args.out)


def show(result: dict[str, Any]) -> None:
    for failure in result.get("failures", ()):
        print(printable(f"Trial {failure['id']} failed: {failure['error']}"))
    print_report(result)
