"""Write the tables and plots of a sweep, a folder of runs, or one or more suite folders."""

import argparse
from pathlib import Path
from typing import Any

from endless_hero.checks import UserError
from endless_hero.cli.output import print_table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "directories", nargs="+", metavar="DIR", help="The report goes in the first DIR/report."
    )
    parser.add_argument("--out", metavar="DIR", help="For suites: write the report here instead.")
    parser.add_argument(
        "--metric",
        metavar="NAME",
        help="A key of the final info. Default: the sweep's, else accuracy or progress.",
    )
    parser.add_argument(
        "--threshold", type=float, metavar="N", help="Also give the steps taken to reach this."
    )
    parser.add_argument(
        "--heat-map", nargs=2, metavar="AXIS", help="Two axes to map. Default: up to six pairs."
    )


def run(args: argparse.Namespace) -> dict[str, Any]:
    from endless_hero.suite.results import is_suite_folder
    from endless_hero.train import report, report_suites

    first, *others = args.directories
    for_sweeps = {"metric": args.metric, "threshold": args.threshold, "heat_axes": args.heat_map}
    if not (others or args.out or is_suite_folder(Path(first))):
        return report(first, **for_sweeps)
    if any(value is not None for value in for_sweeps.values()):
        raise UserError("--metric, --threshold and --heat-map are for one sweep, not for suites")
    return report_suites(args.directories, args.out)


def show(result: dict[str, Any]) -> None:
    from endless_hero.train.studies.suite.tables import terminal_table
    from endless_hero.train.studies.sweeps.reporting import table_text

    if "suite" not in result:
        print_table(*table_text(result))
    elif result["entrants"]:
        print(f"{result['suite']}: the median reach over seeds. A * marks collapsed seeds.")
        print_table(*terminal_table(result["entrants"]))
    for failure in result.get("failures", ()):
        print(f"Trial {failure['id']} failed: {failure['error']}")
    if result.get("unfinished"):
        print(f"{result['unfinished']} trials have not ended.")
    if result["files"]:
        print(f"Report: {result['files'][0]}")
