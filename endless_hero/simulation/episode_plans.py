"""From named options to the rules of each episode that they allow."""

import functools
import itertools
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from endless_hero.checks import UserError
from endless_hero.constants import LANES
from endless_hero.engine.programs import GENERATED, PAPER, SONG_FILE
from endless_hero.engine.records import NEVER, RULES, TICKS_PER_STEP, UNSET, mode_dtype
from endless_hero.engine.rules.rows import cell_entropies, chord_count
from endless_hero.looks import DEFAULT_LOOK, LEVELS
from endless_hero.modes.registry import REGISTERED, require_modes
from endless_hero.options import (
    COUNTED_IN_STEPS,
    DIFFICULTIES,
    MODES,
    OPTIONS,
    PAY_TIMES,
    SONG_MODES,
    Options,
    check_options,
)
from endless_hero.simulation import paper_options as paper
from endless_hero.simulation.song_cache import SongCache, SongChoice

MAX_COMBINATIONS = 10_000
# These fit any rules, so their lists multiply no combinations, and each has a stream of its own.
_DRAWN_APART = ("song_seed", "song", "visuals", "visual_level")


@dataclass(frozen=True)
class EpisodePlan:
    """Checked options, with the rules for every combination of their lists."""

    named: dict[str, Any]
    rules: np.ndarray
    drawn: tuple[dict[str, Any], ...]
    song_seeds: tuple[int, ...]
    songs: tuple[tuple[SongChoice, ...], ...]  # those that each combination can play; or empty
    looks: tuple[tuple[dict[str, Any], ...], ...]  # a group is drawn, then a look's info from it

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        """Its rules are worked out anew: their layout or the modes' numbers may have changed."""
        vars(self).update(attributes, rules=_combine_named(attributes["named"])[0])
        vars(self).pop("programs", None)

    @functools.cached_property
    def programs(self) -> frozenset[tuple[int, int]]:
        """The mode and the source of notes of each compiled program that it can need."""
        source = PAPER if paper.MARK in self.named else SONG_FILE if self.songs else GENERATED
        return frozenset((mode, source) for mode in self.rules["mode"].tolist())

    @functools.cached_property
    def draws_rules(self) -> bool:
        return bool(self.drawn[0] or self.songs) or len(self.song_seeds) > 1

    @functools.cached_property
    def draws(self) -> bool:
        """Whether each episode must be prepared in Python."""
        return self.draws_rules or bool(self.looks)


def make_plan(
    base: Mapping[str, Any], options: Any, song_cache: SongCache | None = None
) -> EpisodePlan:
    """Lay `options` over the checked options `base`, and check every combination."""
    options = check_options(options)
    if paper.MARK in base:
        paper.refuse_others(options, base["difficulty"])
        options.pop("difficulty", None)
    if options.get("visual_level") is not None:
        options.setdefault("visuals", None)  # or the constructor's look would beat it
    named = {name: value for name, value in {**base, **options}.items() if value is not None}
    return plan_of(named, song_cache or SongCache())


def plan_of(named: dict[str, Any], song_cache: SongCache) -> EpisodePlan:
    """The plan of options that are checked one by one, and none of which is None."""
    rules, drawn = _combine_named(named)
    songs: tuple[tuple[SongChoice, ...], ...] = ()
    if "song" in named:
        needs = [
            (*need, (named | values).get("song_split", "all"))
            for need, values in zip(rules[["difficulty", "lanes"]].tolist(), drawn, strict=True)
        ]
        picks = {
            (difficulty, lanes, split): song_cache.picks(
                named["song"], list(DIFFICULTIES)[difficulty], lanes, split
            )
            for difficulty, lanes, split in dict.fromkeys(needs)
        }
        songs = tuple(picks[need] for need in needs)
    return EpisodePlan(
        named, rules, drawn, _listed(named.get("song_seed", UNSET)), songs, _looks(named)
    )


def _combine_named(named: Mapping[str, Any]) -> tuple[np.ndarray, tuple[dict[str, Any], ...]]:
    shared = {name: value for name, value in named.items() if name not in _DRAWN_APART}
    if "song" in named:
        shared["song"] = True  # the rules ask only whether there is one
    require_modes(_listed(named.get("mode", ())))
    return _combine(tuple(sorted(shared.items())))


def _listed(value: Any) -> tuple[Any, ...]:
    return value if isinstance(value, tuple) else (value,)


def _looks(named: Mapping[str, Any]) -> tuple[tuple[dict[str, Any], ...], ...]:
    if "visuals" in named:
        if named["visuals"] == DEFAULT_LOOK:
            return ()
        return (tuple({"visuals": name} for name in _listed(named["visuals"])),)
    levels = named.get("visual_level", ())
    return tuple(_looks_of_level(level, isinstance(levels, tuple)) for level in _listed(levels))


@functools.cache
def _looks_of_level(level: int, was_listed: bool) -> tuple[dict[str, Any], ...]:
    return tuple(
        {"visuals": name} | ({"visual_level": level} if was_listed else {})
        for name in LEVELS[level]
    )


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
    for index, values in enumerate(drawn):
        named = {**dict(items), **values}
        is_paper = named.pop(paper.MARK, False)
        options = resolve(paper.as_hero(named) if is_paper else named)
        record = rules.view(mode_dtype(REGISTERED[options.mode].game)["rules"])[index]
        fields = _rule_fields(options, record.dtype.names) | (paper.RULE_FIELDS if is_paper else {})
        for field, value in fields.items():
            record[field] = value
    return rules, drawn


def resolve(named: Mapping[str, Any]) -> Options:
    """Fill in what checked, single-valued options leave open, clamped to fit what they name."""
    mode = REGISTERED[named.get("mode", Options.mode)]
    options = mode.options()
    vars(options).update(named)
    for name in OPTIONS.keys() - named.keys():
        value = DIFFICULTIES[options.difficulty].get(name, OPTIONS[name]["default"])
        if name in COUNTED_IN_STEPS and value:
            value = max(options.scaled(value), OPTIONS[name]["kind"].low)
        setattr(options, name, value)

    if options.song is not None:
        if not mode.plays_songs:
            raise UserError(f"song is for {', '.join(SONG_MODES)}, not {options.mode}")
        # Always all five: to follow the lanes that a song uses would tell something of its notes.
        options.lanes = named.get("lanes", LANES)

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

    mode.fit(options, named.keys())
    return options


def _rule_fields(options: Options, fields: Iterable[str]) -> dict[str, Any]:
    row_ticks = round(options.row_steps * TICKS_PER_STEP)
    return {
        **{name: getattr(options, name) for name in fields if name in OPTIONS},
        "mode": MODES.index(options.mode),
        "difficulty": list(DIFFICULTIES).index(options.difficulty),
        "pay_at": PAY_TIMES.index(options.pay_at),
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
        **REGISTERED[options.mode].rule_fields(options),
    }
