"""What a person sets once and keeps: keys, gamepad buttons and latency."""

import dataclasses
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from endless_hero.checks import Flag, Table, UserError, Whole, check
from endless_hero.constants import LANE_NAMES
from endless_hero.play.presses import Press
from endless_hero.replay import Label
from endless_hero.storage.decoding import decode_text
from endless_hero.storage.files import write_whole
from endless_hero.storage.formats import Document, Format


def _bind_by_place(document: Document) -> Document:
    """Format 1 named a key by its letter, and a button by its number on that one model of pad.

    Bindings that a person chose stay as they are. The defaults were meant as places.
    """
    lanes = ("green", "red", "yellow", "blue", "orange")
    keys = dict(zip(lanes, "asdfg", strict=True))
    numbers = dict(zip(lanes, ("pad 0", "pad 1", "pad 3", "pad 2", "pad 4"), strict=True))
    places = dict(zip(lanes, ("pad a", "pad b", "pad y", "pad x", "pad lb"), strict=True))
    own_keys = keys | check("keys", document.get("keys", {}), Table())
    buttons = numbers | check("buttons", document.get("buttons", {}), Table())
    if numbers.items() <= buttons.items():
        buttons |= places | ({"attack": "pad rb"} if buttons.get("attack") == "pad 5" else {})
    by_letter = not keys.items() <= own_keys.items()
    return document | {"keys": own_keys, "buttons": buttons, "keys_by_letter": by_letter}


SETTINGS_FORMAT = Format(_bind_by_place)
LATENCIES = Whole(-500, 500)
_GUITAR_FRETS = ("pad a", "pad b", "pad y", "pad x", "pad lb")  # as on an Xbox guitar
DEFAULT_BINDINGS = {
    "keys": dict(zip(LANE_NAMES, "asdfg", strict=True)),
    "buttons": dict(zip(LANE_NAMES, _GUITAR_FRETS, strict=True)),
}


@dataclass
class Settings:
    """`keys` and `buttons` give each control the name of what presses it."""

    keys: dict[str, str] = field(default_factory=DEFAULT_BINDINGS["keys"].copy)
    buttons: dict[str, str] = field(default_factory=DEFAULT_BINDINGS["buttons"].copy)
    latency_ms: int = 0  # how late sound reaches the ear; it is played that much sooner
    keys_by_letter: bool = False  # `keys` holds the letters of some layout, and not places

    def control_of(self, press: Press) -> str | None:
        """The control that it is bound to. A button can be bound by its number."""
        if press.name.startswith("pad "):
            bound, names = self.buttons, [press.own_name, press.name]
        elif not (self.keys_by_letter and press.own_name):
            bound, names = self.keys, [press.name]
        else:  # a layout with no Latin letters can still press those that were bound
            bound, names = self.keys, [press.own_name, press.name * (not press.own_name.isascii())]
        controls = {name: control for control, name in bound.items()}
        return next(filter(None, map(controls.get, names)), None)

    def save(self, path: Path) -> None:
        write_whole(path, SETTINGS_FORMAT.dumps(dataclasses.asdict(self)))


def load_settings(path: Path) -> Settings:
    if not path.exists():
        return Settings()
    try:
        with path.open("rb") as file:
            document = check("its content", json.loads(decode_text(file.read(2**16))), Table())
        document = SETTINGS_FORMAT.upgrade(document)
        return Settings(
            _bindings(document, "keys"),
            _bindings(document, "buttons"),
            check("latency_ms", document.get("latency_ms", 0), LATENCIES),
            check("keys_by_letter", document.get("keys_by_letter", False), Flag()),
        )
    except (ValueError, RecursionError) as error:
        raise UserError(f"cannot use the settings {path}: {error}; mend or delete it") from None


def _bindings(document: dict[str, Any], table: str) -> dict[str, str]:
    given = DEFAULT_BINDINGS[table] | check(table, document.get(table, {}), Table())
    bound = {control: check(table, name, Label()).lower() for control, name in given.items()}
    if len(set(bound.values())) < len(bound):
        raise UserError(f"two of its {table} are the same")
    return bound
