"""The command line. Each command imports what it needs only when it runs."""

import json
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path

import endless_hero
from endless_hero.checks import UserError
from endless_hero.cli import bench, evaluate, profile, train, watch
from endless_hero.cli.arguments import Parser

# Each module has add_arguments(parser), run(args) -> result, and show(result).
COMMANDS = {"train": train, "eval": evaluate, "watch": watch, "profile": profile, "bench": bench}


def make_parser() -> Parser:
    parser = Parser(prog="endless-hero", description="A rhythm game that measures memory.")
    parser.add_argument("--version", action="version", version=endless_hero.__version__)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, module in COMMANDS.items():
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        command.add_argument(
            "--json", action="store_true", help="Print the result as one JSON document."
        )
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    from endless_hero.train.errors import TrainingFailed

    # Last, so that a user's module:Class is found here but shadows nothing that is installed.
    sys.path.append(str(Path.cwd()))
    try:
        args = make_parser().parse_args(argv)
        command = COMMANDS[args.command]
        with redirect_stdout(sys.stderr):
            result = command.run(args)
    except (UserError, OSError) as error:
        return _stop(f"error: {error}", 2)
    except TrainingFailed as error:
        return _stop(f"training failed: {error}", 1)
    except KeyboardInterrupt as stop:
        return _stop(str(stop) or "interrupted", 128 + getattr(stop, "signal_number", 2))
    if result is not None and args.json:
        print(json.dumps(result, indent=2))
    elif result is not None:
        command.show(result)
    return 0


def _stop(message: str, code: int) -> int:
    print("endless-hero:", *message.splitlines(), file=sys.stderr)
    return code
