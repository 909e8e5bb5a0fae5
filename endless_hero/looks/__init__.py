"""The looks: changes to how pictures are drawn, none of which changes the game."""

import itertools
import reprlib
from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from endless_hero.checks import UserError, check_name

DEFAULT_LOOK = "default"
MAX_LEVEL = 4
# A look takes at most one change of each kind. `looks.art` draws them.
CHANGES: Mapping[str, tuple[str, ...]] = MappingProxyType(
    {
        "background": ("stripes", "checker", "speckle", "waves"),
        "decoys": ("dots", "crosses", "rain", "rings"),
        "size": ("small", "narrow", "tall", "large"),
        "shape": ("oval", "diamond", "triangle", "bowtie"),
        "style": ("outline", "fuzzy", "shadowed", "hatched"),
        "palette": ("negative", "swapped", "sepia", "pastel"),
        "camera": ("left", "right", "low", "corner"),
    }
)
KINDS = tuple(CHANGES)
_KIND_OF = {change: kind for kind, changes in CHANGES.items() for change in changes}


class Look(NamedTuple):
    kinds: tuple[str, ...]  # those that it changes, in the order of `KINDS`
    changes: tuple[str, ...]  # one for each of them

    @property
    def name(self) -> str:
        return "+".join(self.changes) or DEFAULT_LOOK

    @property
    def level(self) -> int:
        """The number of kinds changed, up to 3; and 4 when all are."""
        return MAX_LEVEL if self.kinds == KINDS else min(len(self.kinds), MAX_LEVEL - 1)


def _look_of(changes: Iterable[str]) -> Look:
    ordered = tuple(sorted(changes, key=list(_KIND_OF).index))
    return Look(tuple(_KIND_OF[change] for change in ordered), ordered)


def parse_look(name: str) -> Look:
    """Changes joined by +, in any order and letter case."""
    changes = dict.fromkeys(word.strip() for word in name.lower().split("+"))
    changes.pop(DEFAULT_LOOK, None)
    for change in changes:
        check_name("change of visuals", change, _KIND_OF)
    look = _look_of(changes)
    for first, second in itertools.pairwise(look.changes):
        if _KIND_OF[first] == _KIND_OF[second]:
            raise UserError(
                f"visuals takes one change of each kind, but in {reprlib.repr(name)} both "
                f"{first} and {second} change the {_KIND_OF[first]}"
            )
    return look


class LookName:
    def accept(self, value: Any) -> str | None:
        return parse_look(value).name if isinstance(value, str) else None

    def __str__(self) -> str:
        return "changes of look joined by +, such as stripes+oval, or default"


def _spread(groups: Iterable[tuple[str, ...]]) -> list[Look]:
    """A look for each group of kinds. Every kind goes round its changes, at a pace of its own."""
    uses = dict.fromkeys(KINDS, 0)

    def next_change(kind: str) -> str:
        changes, place = CHANGES[kind], KINDS.index(kind)
        lap, turn = divmod(uses[kind], len(changes))
        uses[kind] += 1
        return changes[(place + turn + lap * place + lap // 2 * (place // 4)) % len(changes)]

    return [_look_of(map(next_change, kinds)) for kinds in groups]


# Fourteen triples of kinds, in which every pair of kinds meets twice.
_TRIPLES = [
    tuple(KINDS[(first + gap) % len(KINDS)] for gap in gaps)
    for gaps in ((0, 1, 3), (0, 2, 3))
    for first in range(len(KINDS))
]
_NAMED = [
    _look_of(()),
    *(_look_of([change]) for change in _KIND_OF),
    *_spread(itertools.combinations(KINDS, 2)),
    *_spread(_TRIPLES),
    *_spread([KINDS] * 12),
]
LOOKS: Mapping[str, Look] = MappingProxyType({look.name: look for look in _NAMED})
# The names of the looks that each `visual_level` draws from.
LEVELS = tuple(
    tuple(name for name, look in LOOKS.items() if look.level == level)
    for level in range(MAX_LEVEL + 1)
)
