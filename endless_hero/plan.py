"""From named options to the rules of each episode that they allow."""

import functools
import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from endless_hero.checks import UserError
from endless_hero.engine.modes import MODE_MODULES
from endless_hero.engine.records import NEVER, RULES, TICKS_PER_STEP, UNSET
from endless_hero.engine.songs import cell_entropies, chord_count
from endless_hero.options import (
    COUNTED_IN_STEPS,
    DIFFICULTIES,
    MODES,
    OPTIONS,
    Options,
    check_options,
)

MAX_COMBINATIONS = 10_000


@dataclass(frozen=True)
class Plan:
    """Checked options, with the rules for every combination of their lists."""

    named: dict[str, Any]
    rules: np.ndarray
    drawn: tuple[dict[str, Any], ...]
    song_seeds: tuple[int, ...]

    @property
    def has_lists(self) -> bool:
        return bool(self.drawn[0]) or len(self.song_seeds) > 1


def make_plan(base: Mapping[str, Any], options: Any) -> Plan:
    """Lay `options` over the checked options `base`, and check every combination."""
    named = {
        name: value
        for name, value in {**base, **check_options(options)}.items()
        if value is not None
    }
    # Song seeds fit any rules, so long lists of them need not multiply the combinations.
    seeds = named.get("song_seed", UNSET)
    rules, drawn = _combine(tuple(sorted(item for item in named.items() if item[0] != "song_seed")))
    return Plan(named, rules, drawn, seeds if isinstance(seeds, tuple) else (seeds,))


@functools.lru_cache(maxsize=256)
def _combine(items: tuple[tuple[str, Any], ...]) -> tuple[np.ndarray, tuple[dict[str, Any], ...]]:
    lists = {name: value for name, value in items if isinstance(value, tuple)}
    count = math.prod(map(len, lists.values()))
    if count > MAX_COMBINATIONS:
        raise UserError(
            f"the lists for {', '.join(lists)} make {count:,} combinations; "
            f"the limit is {MAX_COMBINATIONS:,}"
        )
    drawn = tuple(dict(zip(lists, row, strict=True)) for row in itertools.product(*lists.values()))
    rules = np.zeros(count, RULES)
    for record, values in zip(rules, drawn, strict=True):
        for field, value in _rule_fields(resolve({**dict(items), **values})).items():
            record[field] = value
    return rules, drawn


def resolve(named: Mapping[str, Any]) -> Options:
    """Fill in what checked, single-valued options leave open, clamped to fit what they name."""
    options = Options(**named)
    for name, value in DIFFICULTIES[options.difficulty].items():
        if name not in named:
            setattr(options, name, value)
    for name in COUNTED_IN_STEPS:
        if name not in named:
            steps = options.scaled(getattr(options, name))
            setattr(options, name, max(steps, OPTIONS[name]["kind"].low))

    if options.max_chord > options.lanes:
        if "max_chord" not in named:
            options.max_chord = options.lanes
        elif "lanes" not in named:
            options.lanes = options.max_chord
        else:
            raise UserError(
                f"max_chord must be at most lanes ({options.lanes}), not {options.max_chord}"
            )

    fastest = 30 * options.steps_per_second
    if options.bpm > fastest:
        if "bpm" in named:
            raise UserError(
                f"bpm must be at most {fastest} (one row a step) at "
                f"steps_per_second={options.steps_per_second}, not {options.bpm:g}"
            )
        options.bpm = fastest

    MODE_MODULES[options.mode].fit(options, named.keys())
    return options


def _rule_fields(options: Options) -> dict[str, Any]:
    row_ticks = round(options.row_steps * TICKS_PER_STEP)
    return {
        **{name: getattr(options, name) for name in RULES.names or () if name in OPTIONS},
        "mode": MODES.index(options.mode),
        "difficulty": list(DIFFICULTIES).index(options.difficulty),
        "song_seed": UNSET,
        "song_rows": NEVER if options.endless else options.song_rows,
        "max_steps": options.max_steps or NEVER,
        "target_progress": options.target_progress or NEVER,
        "chords": chord_count(options.lanes, options.max_chord),
        "entropy": cell_entropies(options.lanes, options.max_chord, options.density),
        "window": options.window_steps,
        "first_due": options.highway_steps,
        "row_ticks": row_ticks,
        "fastest_row_ticks": row_ticks,
        **MODE_MODULES[options.mode].rule_fields(options),
    }
