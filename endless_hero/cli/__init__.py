"""The command line. Each command imports what it needs only when it runs."""

import importlib
import io
import json
import os
import pkgutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from pathlib import Path
from types import ModuleType
from typing import Any

import endless_hero
from endless_hero.checks import UserError
from endless_hero.cli.arguments import Parser
from endless_hero.storage.signals import termination_as_interrupt
from endless_hero.surviving import unfailing_stderr

# A command is a module here with add_arguments(parser), run(args) -> result, and show(result).
# It may also have a NAME other than the module's, and exit_code(result).
_MODULES = {
    found.name: importlib.import_module(f"{__name__}.{found.name}")
    for found in pkgutil.iter_modules(__path__)
}
COMMANDS = {
    getattr(module, "NAME", name): module
    for name, module in _MODULES.items()
    if hasattr(module, "run")
}


def make_parser() -> Parser:
    parser = Parser(prog="endless-hero", description="A rhythm game that measures memory.")
    parser.add_argument("--version", action="version", version=endless_hero.__version__)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, module in COMMANDS.items():
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        command.flag("--json", "Print the result as one JSON document.")
        trust = "Let stored work run this code. ENDLESS_HERO_TRUST takes a list."
        command.add_argument("--trust", action="append", default=[], metavar="MOD:NAME", help=trust)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    from endless_hero.train.errors import TrainingFailed
    from endless_hero.train.folders.trust import trusting

    if isinstance(sys.stdout, io.TextIOWrapper):  # its encoding may lack a name's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        args = make_parser().parse_args(argv)
        command = COMMANDS[args.command]
        with (
            unfailing_stderr(),
            termination_as_interrupt(),
            _output_kept_clear(),
            _working_folder_importable(),
            trusting(args.trust),
        ):
            result = command.run(args)
        if result is not None:
            _print(command, result, args.json)
    except (UserError, OSError) as error:
        return _stop(f"error: {error}", 2)
    except TrainingFailed as error:
        return _stop(f"training failed: {error}", 1)
    except KeyboardInterrupt as stop:
        return _stop(str(stop) or "interrupted", 128 + getattr(stop, "signal_number", 2))
    return command.exit_code(result) if hasattr(command, "exit_code") else 0


def _print(command: ModuleType, result: Any, as_json: bool) -> None:
    try:
        print(json.dumps(result, indent=2)) if as_json else command.show(result)
        sys.stdout.flush()
    except OSError as error:
        with suppress(OSError):
            sys.stdout.close()  # or Python tries again as it exits
        raise UserError(f"cannot print the result: {error.strerror}") from None


@contextmanager
def _working_folder_importable() -> Iterator[None]:
    """Last, so that a user's module:Class is found here but shadows nothing that is installed."""
    before = list(sys.path)
    sys.path.append(str(Path.cwd()))
    try:
        yield
    finally:
        sys.path[:] = before


@contextmanager
def _output_kept_clear() -> Iterator[None]:
    """Send all else to standard error, even what workers and C libraries such as gloo print."""
    sys.stdout.flush()
    output = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        os.dup2(output, 1)
        os.close(output)


def _stop(message: str, code: int) -> int:
    print("endless-hero:", *message.splitlines(), file=sys.stderr)
    return code
