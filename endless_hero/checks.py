"""Checked, documented settings: one definition serves errors, help and the docs' tables."""

import dataclasses
import difflib
import re
import reprlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Protocol

import numpy as np


class UserError(ValueError):
    """A mistake in what the caller gave. The command line prints it as one line and exits 2."""


class UnknownKeyword(UserError, TypeError):
    """Libraries that offer an env an argument expect the `TypeError` that Python would raise."""


# Control codes, line separators, changes of writing direction, and undecodable bytes of a path.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_LONGEST_RANGE = 10**6


def printable(text: str) -> str:
    """Text from a file or its name, with nothing left that a terminal would act on."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def plain(value: Any) -> Any:
    """With Python's own dicts, lists and numbers, at any depth, for those of Hydra, NumPy or torch.

    A tuple stays one, and any other object is left as it is.
    """
    if value is None or type(value) in (bool, int, float, str):
        return value
    if isinstance(value, Mapping):
        return {plain(key): plain(item) for key, item in value.items()}
    if isinstance(value, np.floating):  # `tolist` leaves a long double as it is
        return float(value)
    if hasattr(type(value), "tolist"):
        return plain(value.tolist())
    if isinstance(value, range) and value[_LONGEST_RANGE:]:  # left for its check to refuse
        return value
    if isinstance(value, Sequence) and not isinstance(value, str | bytes):
        return (tuple if isinstance(value, tuple) else list)(map(plain, value))
    if isinstance(value, Real):
        return int(value) if isinstance(value, Integral) else float(value)
    return value


class Kind(Protocol):
    """A set of allowed values. `str(kind)` describes it."""

    def accept(self, value: Any) -> Any:
        """The value in its plain form, or None if it is not allowed."""


@dataclass(frozen=True)
class Whole:
    """The kind of a value that must be a whole number from `low` to `high`, both included."""

    low: int
    high: int

    def accept(self, value: Any) -> int | None:
        whole = isinstance(value, Integral) and not isinstance(value, bool)
        return int(value) if whole and self.low <= int(value) <= self.high else None

    def __str__(self) -> str:
        low, high = (_POWERS.get(bound, f"{bound:,}") for bound in (self.low, self.high))
        return f"a whole number from {low} to {high}"


_POWERS = {2**63 - 1: "2^63 - 1", -(2**63): "-2^63", 10**12: "10^12"}


@dataclass(frozen=True)
class Number:
    low: float
    high: float

    def accept(self, value: Any) -> float | None:
        number = isinstance(value, Real) and not isinstance(value, bool)
        return float(value) if number and self.low <= plain(value) <= self.high else None

    def __str__(self) -> str:
        return f"a number from {self.low:,} to {self.high:,}"


class Flag:
    def accept(self, value: Any) -> bool | None:
        return bool(value) if isinstance(value, bool | np.bool_) else None

    def __str__(self) -> str:
        return "true or false"


@dataclass(frozen=True)
class Choice:
    names: Sequence[str]

    def accept(self, value: Any) -> str | None:
        return value.lower() if isinstance(value, str) and value.lower() in self.names else None

    def __str__(self) -> str:
        return "one of " + ", ".join(self.names)


class Text:
    def accept(self, value: Any) -> str | None:
        return value if isinstance(value, str) and value else None

    def __str__(self) -> str:
        return "text"


class List:
    def accept(self, value: Any) -> list[Any] | None:
        return list(value) if isinstance(value, list | tuple) and value else None

    def __str__(self) -> str:
        return "a list of one or more entries"


class Table:
    def accept(self, value: Any) -> dict[str, Any] | None:
        return dict(value) if isinstance(value, Mapping) else None

    def __str__(self) -> str:
        return "a table of names and values"


def check(name: str, value: Any, kind: Kind) -> Any:
    """Return the value in its plain form, or raise an error that says what is allowed."""
    accepted = kind.accept(plain(value))
    if accepted is None:
        hint = suggest(value, kind.names) if isinstance(kind, Choice) else ""
        raise UserError(f"{name} must be {kind}, not {reprlib.repr(value)}{hint}")
    return accepted


def suggest(typo: Any, names: Iterable[str]) -> str:
    by_lower_case = {name.lower(): name for name in names}
    nearest = difflib.get_close_matches(str(typo)[:100].lower(), by_lower_case, n=1)
    return f" (did you mean {by_lower_case[nearest[0]]!r}?)" if nearest else ""


def check_name(what: str, name: Any, known: Iterable[str]) -> None:
    if name not in known:
        raise UserError(
            f"unknown {what} {reprlib.repr(name)}{suggest(name, known)}; "
            f"choose from {', '.join(known)}"
        )


def check_table(what: str, table: Mapping[str, Any], kinds: Mapping[str, Kind]) -> dict[str, Any]:
    """Every name is checked before any value."""
    for name in table:
        check_name(what, name, kinds)
    return {name: check(name, value, kinds[name]) for name, value in table.items()}


def check_keywords(what: str, names: Iterable[str], known: Iterable[str]) -> None:
    """For a function that takes `**names`. The message has Python's own words, which some match."""
    for name in names:
        try:
            check_name(what, name, known)
        except UserError as error:
            unexpected = f"got an unexpected keyword argument {reprlib.repr(name)}"
            raise UnknownKeyword(f"{unexpected}: {error}") from None


def setting(default: Any, kind: Kind, doc: str) -> Any:
    """A dataclass field that carries its check and its documentation."""
    metadata = {"kind": kind, "doc": doc, "default": default}
    if isinstance(default, dict):
        return dataclasses.field(default_factory=default.copy, metadata=metadata)
    return dataclasses.field(default=default, metadata=metadata)


def kinds_of(definition: type) -> dict[str, Kind]:
    return {name: own["kind"] for name, own in settings_of(definition).items()}


def settings_of(definition: type) -> dict[str, Mapping[str, Any]]:
    """The `kind`, `doc` and `default` of each setting of a dataclass."""
    return {field.name: field.metadata for field in dataclasses.fields(definition)}
