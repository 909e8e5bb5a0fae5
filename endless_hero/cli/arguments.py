"""Flags that several commands share, and their help."""

import argparse
import ast
import contextlib
import json
import re
import sys
import textwrap
import tomllib
from collections.abc import Mapping
from typing import Any, NoReturn

from endless_hero.checks import UserError
from endless_hero.options import IMPLIED, OBS_TYPES, OPTIONS

PLAYER_ARGS_HELP = "For a run, sample=true or device=cuda; for reader, memory_steps=N."
_KEY_AND_VALUE = re.compile(r"--([\w-]+)(?:\.([^=]+))?=(.*)", re.DOTALL)


class Parser(argparse.ArgumentParser):
    def __init__(self, **kwargs: Any) -> None:
        # An abbreviation that works today would break when a later release adds a flag.
        super().__init__(
            allow_abbrev=False, formatter_class=argparse.RawDescriptionHelpFormatter, **kwargs
        )

    def flag(self, usage: str, doc: str, default: Any = None, **more: Any) -> None:
        """`--check` is a switch, `--seed N` takes a value, and `--seeds N...` takes several.

        A default gives the value's type, and is stated in the help.
        """
        name, _, metavar = usage.partition(" ")
        more |= {"metavar": metavar.removesuffix("...")} if metavar else {"action": "store_true"}
        if metavar.endswith("..."):
            more.setdefault("nargs", "+")
        if default is not None:
            more = {"default": default, "type": type(default), **more}
            doc = f"{doc} Default: {default}.".strip()
        self.add_argument(name, help=doc, **more)

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        words = sys.argv[1:] if args is None else args
        flags = [flag for word in words for flag in self._as_flags(word)]
        return super().parse_known_args(flags, namespace)

    def _as_flags(self, word: str) -> list[str]:
        """Any argument may be written as wandb's agent does: `--gif=False`, `--options.bpm=90`."""
        if not (match := _KEY_AND_VALUE.fullmatch(word)):
            return [word]
        name, inner_key, text = match[1].replace("-", "_"), match[2], match[3]
        action, value = {action.dest: action for action in self._actions}.get(name), _literal(text)
        if name == "_wandb":  # the agent's bookkeeping, which it passes when it restarts a run
            return []
        if isinstance(action, _AddPairs) and (inner_key or isinstance(value, dict)):
            pairs = {inner_key: value} if inner_key else value
            return [f"{action.option_strings[0]}={key}={_as_text(pairs[key])}" for key in pairs]
        if not action or inner_key:
            return [word]
        if value is None and name != "curriculum":  # where None is a name
            return []
        if action.nargs == 0 and value in (True, False):
            return [flag for flag in action.option_strings if flag.startswith("--no-") != value]
        return [f"{action.option_strings[0]}={text}" if action.option_strings else text]

    def format_help(self) -> str:
        """Only now, since listing the cores and the learners loads torch."""
        from endless_hero.train.config import with_names

        for action in self._actions:
            action.help = action.help and with_names(action.help)
            self.epilog = _options_help() if action.dest == "options" else self.epilog
        return super().format_help()

    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message} (see {self.prog} --help)")


def _literal(text: str) -> Any:
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError):
        return {"true": True, "false": False}.get(text, text)


def _as_text(value: Any) -> str:
    return "none" if value is None else json.dumps(value, ensure_ascii=False, default=str)


def parse_value(text: str) -> Any:
    """A TOML value, or a list or table in JSON. Bare words are text, inside a list too."""
    text = text.strip()
    words = {"true": True, "false": False, "none": None}
    if text.lower() in words:
        return words[text.lower()]
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        if text.startswith(("[", "{")):
            with contextlib.suppress(ValueError):
                return json.loads(text)
        if text.startswith("[") and text.endswith("]"):
            return [parse_value(item) for item in text[1:-1].split(",")]
    try:
        return float(text)  # TOML has no .5
    except ValueError:
        return text


class _AddPairs(argparse.Action):
    def __call__(self, parser: Any, namespace: Any, values: Any, flag: str | None = None) -> None:
        table = getattr(namespace, self.dest) or {}
        for pair in values:
            key, equals, value = pair.partition("=")
            if not equals:
                raise UserError(f"{flag} takes KEY=VALUE, not {pair!r}")
            *outer_keys, last_key = key.strip().replace("-", "_").split(".")
            inner = table
            for outer_key in outer_keys:
                if not isinstance(inner := inner.setdefault(outer_key, {}), dict):
                    raise UserError(f"{flag} cannot set {key}, as {outer_key} is not a table")
            inner[last_key] = parse_value(value)
        setattr(namespace, self.dest, table)


class AddTable(_AddPairs):
    """Each use of the flag adds a table to a list."""

    def __call__(self, parser: Any, namespace: Any, values: Any, flag: str | None = None) -> None:
        one = argparse.Namespace(**{self.dest: {}})
        super().__call__(parser, one, values, flag)
        setattr(
            namespace, self.dest, [*(getattr(namespace, self.dest) or []), vars(one)[self.dest]]
        )


def add_table(parser: argparse.ArgumentParser, name: str, doc: str) -> None:
    """The table `model_args` is filled by the flag --model-arg."""
    flag = "--" + name.removesuffix("s").replace("_", "-")
    parser.add_argument(flag, dest=name, action=_AddPairs, nargs="+", metavar="KEY=VALUE", help=doc)


def add_workers(parser: Parser, default_dir: str | None = None) -> None:
    if default_dir:
        parser.flag("--dir DIR", f"Where results go. Default: {default_dir}.")
    default = "Default: one for each core, or all that the cluster can take."
    parser.flag(
        "--workers N", f"Trials at a time; 0 runs them in this process. {default}", type=int
    )
    parser.flag("--ray ADDRESS", "A Ray cluster: HOST:PORT, or auto.")


def default_text(name: str, setting: Mapping[str, Any]) -> str:
    default = setting["default"]
    if name in IMPLIED:
        return "by difficulty"
    if default in (None, {}):
        return "unset"
    return str(default).lower() if isinstance(default, bool) else str(default)


def _options_help() -> str:
    lines = ["reset options, for --option (a list such as [4,8] draws one value each episode):"]
    for name, option in OPTIONS.items():
        default = default_text(name, option)
        text = f"{name:<18}{option['doc']} Takes {option['kind']}; default: {default}."
        lines.append(textwrap.fill(text, 98, initial_indent="  ", subsequent_indent=" " * 20))
    return "\n".join(lines)


def add_player(parser: Parser, episodes: int, any_env: bool = True) -> None:
    """A command that takes any env also takes replays, which name their own."""
    parser.add_argument(
        "player",
        metavar="RUN|BOT" + "|REPLAY" * any_env,
        help="A run folder, module:Class, a shipped agent ({agents}) or a bot ({bots})."
        + " Or a replay, or a folder of them." * any_env,
    )
    if any_env:
        parser.flag("--env ID", "Default: the run's, or Hero-v0.")
    parser.flag("--obs-type T", f"Default: the run's. Takes {OBS_TYPES}.")
    add_table(parser, "options", "Reset options, laid over a run's own.")
    add_table(parser, "env_args", "More arguments for the env's constructor.")
    add_table(parser, "player_args", PLAYER_ARGS_HELP)
    parser.flag("--episodes N", "", episodes)
    parser.flag("--seed N", "", 0)


def add_cap(parser: Parser) -> None:
    from endless_hero.train.players.evaluation import DEFAULT_CAP

    parser.flag("--cap N", "Steps at which an endless episode is cut off.", DEFAULT_CAP)


def player_arguments(args: argparse.Namespace) -> dict[str, Any]:
    names = ("obs_type", "options", "env_args", "player_args", "episodes", "seed")
    return {name: getattr(args, name) for name in names}
