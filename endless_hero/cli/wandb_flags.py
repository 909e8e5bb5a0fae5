"""Reading what a wandb sweep's agent gives to `train`, by any of its `${args...}` macros."""

import ast
import json
import os
from collections import deque
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from endless_hero.checks import Flag, Kind, Table, Text, UserError, check

_BOOKKEEPING = "_wandb"  # the agent passes it, with the whole config, when it restarts a run
_SWITCHES = ("resume", "auto_resume", "json")  # these have no --no- form
_TRUTHS = {"true": True, "false": False, "1": True, "0": False, "none": None}


def as_our_flags(words: Sequence[str]) -> list[str]:
    """The words of a `train` command. Those that are already in our own form stay as they are."""
    translation = _Translation()
    for key in _switched_off():
        if translation.kind(key):
            translation.add(key, False)
    translation.read(deque(words[1:]))
    return [*words[:1], *translation.sources, *translation.flags]


def _switched_off() -> list[str]:
    """`${args_no_boolean_flags}` omits these, but the agent also writes all values to a file."""
    if not (path := os.environ.get("WANDB_SWEEP_PARAM_PATH")):
        return []
    from wandb.sdk.lib.config_util import dict_from_config_file

    return [key for key, value in (dict_from_config_file(path) or {}).items() if value is False]


class _Translation:
    def __init__(self) -> None:
        from endless_hero.train.settings import SETTINGS

        self._kinds: dict[str, Kind] = {name: own["kind"] for name, own in SETTINGS.items()}
        self._kinds |= dict.fromkeys(_SWITCHES, Flag())
        self._kinds |= dict.fromkeys(("source", "run_dir", _BOOKKEEPING), Text())
        # For these, the word None can only be a name.
        self._named_none = {name for name, own in SETTINGS.items() if type(own["default"]) is str}
        self._tables: dict[str, dict[str, Any]] = {}
        self.sources: list[str] = []
        self.flags: list[str] = []

    def kind(self, key: str) -> Kind | None:
        name, dot, _ = key.partition(".")
        kind = self._kinds.get(name.replace("-", "_"))
        return kind if not dot or isinstance(kind, Table) else None

    def read(self, words: deque[str]) -> None:
        in_table = False  # after our own `--option`, a bare KEY=VALUE is one of its pairs
        while words:
            word = words.popleft()
            key, equals, text = word.lstrip("+").removeprefix("--").partition("=")
            is_flag, kind = word.startswith("--"), self.kind(key)
            is_bare_pair = not in_table and not (word.endswith(".toml") and Path(word).is_file())
            if kind and equals and (is_flag or word.startswith("+") or is_bare_pair):
                self.add(key, _literal(text), text)
            elif kind and is_flag and words and _takes(kind, key, words[0]):
                text = words.popleft()
                self.add(key, _literal(text), text)
            elif kind and is_flag and (isinstance(kind, Flag) or "." in key):
                self.add(key, True)
            elif word.startswith("{") or (word.endswith(".json") and not (equals or is_flag)):
                for name, value in _read_json(word).items():
                    self.add(name, value)
            else:
                self.flags.append(word)
                if is_flag:
                    in_table = not equals and isinstance(kind or self.kind(f"{key}s"), Table)
                continue
            in_table = False

    def add(self, key: str, value: Any, text: str | None = None) -> None:
        """`text` is the value as it was written, where a name may look like a number."""
        name, *inner = key.split(".")
        name, kind = name.replace("-", "_"), self.kind(key)
        text, dashed = str(value) if text is None else text, name.replace("_", "-")
        if isinstance(kind, Table) and (inner or isinstance(value, dict)):
            for step in reversed(inner):
                value = {step: value}
            table = self._tables.setdefault(name, {})
            _lay_over(table, value)
            flag = f"--{dashed.removesuffix('s')}"
            self.flags += (f"{flag}={option}={_our_text(table[option])}" for option in value)
        elif isinstance(kind, Flag) and text.lower() in _TRUTHS:
            truth = _TRUTHS[text.lower()]
            if truth or (truth is False and name not in _SWITCHES):
                self.flags.append(f"--{dashed}" if truth else f"--no-{dashed}")
        elif name == _BOOKKEEPING or (kind and value is None and name not in self._named_none):
            pass
        elif key == "source":
            self.sources.append(text)
        else:
            self.flags.append(f"--{dashed if kind else key}={text}")


def _takes(kind: Kind, key: str, word: str) -> bool:
    """Whether the word after a flag is its value, as in `${args_no_equals}`."""
    if isinstance(kind, Flag):
        return word.lower() in _TRUTHS
    if isinstance(kind, Table) and "." not in key:
        return isinstance(_literal(word), dict | None)
    return not word.startswith("--")


def _read_json(word: str) -> dict[str, Any]:
    try:
        values = json.loads(word if word.startswith("{") else Path(word).read_bytes())
    except ValueError as error:
        raise UserError(f"the settings {word[:80]} are not JSON: {error}") from None
    return check("the settings in JSON", values, Table())


def _lay_over(table: dict[str, Any], values: Mapping[str, Any]) -> None:
    for key, value in values.items():
        if isinstance(value, dict) and isinstance(table.get(key), dict):
            _lay_over(table[key], value)
        else:
            table[key] = value


def _literal(text: str) -> Any:
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError):
        return {"true": True, "false": False}.get(text, text)


def _our_text(value: Any) -> str:
    return "none" if value is None else json.dumps(value, ensure_ascii=False, default=str)
