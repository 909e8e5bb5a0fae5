"""The looks: changes to how pictures are drawn, none of which changes the game."""

import itertools
import reprlib
from collections.abc import Mapping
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


def parse_look(name: str) -> Look:
    """Changes joined by +, in any order and letter case."""
    changes = dict.fromkeys(word.strip() for word in name.lower().split("+"))
    changes.pop(DEFAULT_LOOK, None)
    for change in changes:
        check_name("change of visuals", change, _KIND_OF)
    ordered = tuple(sorted(changes, key=list(_KIND_OF).index))
    for first, second in itertools.pairwise(ordered):
        if _KIND_OF[first] == _KIND_OF[second]:
            raise UserError(
                f"visuals takes one change of each kind, but in {reprlib.repr(name)} both "
                f"{first} and {second} change the {_KIND_OF[first]}"
            )
    return Look(tuple(_KIND_OF[change] for change in ordered), ordered)


class LookName:
    def accept(self, value: Any) -> str | None:
        return parse_look(value).name if isinstance(value, str) else None

    def __str__(self) -> str:
        return "changes of look joined by +, such as stripes+oval, or default"


# Level 2 has each pair of kinds once, level 3 has each twice, and level 4 has each change thrice.
_COMBINED = """
    checker+dots waves+small stripes+triangle speckle+shadowed checker+swapped stripes+right
    crosses+large rain+diamond rings+fuzzy rain+pastel dots+low tall+oval narrow+hatched
    narrow+negative tall+corner bowtie+outline diamond+sepia oval+left fuzzy+swapped
    shadowed+right negative+low

    checker+rings+bowtie rain+large+fuzzy small+diamond+sepia oval+hatched+left
    stripes+shadowed+pastel dots+swapped+corner speckle+narrow+low waves+tall+triangle
    crosses+oval+outline small+hatched+negative bowtie+pastel+right waves+outline+corner
    speckle+rain+swapped crosses+tall+left

    stripes+rings+tall+triangle+hatched+swapped+corner
    waves+dots+large+diamond+shadowed+sepia+left speckle+crosses+small+oval+fuzzy+negative+low
    checker+rain+narrow+bowtie+outline+pastel+right
    stripes+rings+small+triangle+fuzzy+pastel+low speckle+dots+tall+bowtie+shadowed+sepia+corner
    checker+rain+large+oval+outline+swapped+left
    waves+crosses+narrow+diamond+hatched+negative+right
    speckle+rings+tall+bowtie+fuzzy+swapped+left
    stripes+dots+narrow+oval+outline+negative+corner
    waves+crosses+large+triangle+shadowed+pastel+right
    checker+rain+small+diamond+hatched+sepia+low
"""
LOOKS: Mapping[str, Look] = MappingProxyType(
    {name: parse_look(name) for name in (DEFAULT_LOOK, *_KIND_OF, *_COMBINED.split())}
)
"""The named looks."""
# The names of the looks that each `visual_level` draws from.
LEVELS = tuple(
    tuple(name for name, look in LOOKS.items() if look.level == level)
    for level in range(MAX_LEVEL + 1)
)
"""For each `visual_level`, the names of its looks."""
