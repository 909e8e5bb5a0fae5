"""Reading a game's public options out of its env, and its rows out of an observation."""

import functools

import numpy as np

from endless_hero.checks import UserError
from endless_hero.constants import LANES, PAPER_ID
from endless_hero.engine.draw import palette, vectors
from endless_hero.engine.draw.pixels import row_top
from endless_hero.engine.records import (
    HIT,
    LANE_BITS,
    MISTAKE,
    NO_VERDICT,
    PAY_AT_END,
    PAY_AT_PHRASE,
    TICKS_PER_STEP,
)
from endless_hero.envs.single import HeroEnv
from endless_hero.envs.vector import HeroVectorEnv
from endless_hero.modes.shared.views import PublicOptions, Row, Sight
from endless_hero.options import MODES


def public_options(envs: HeroEnv | HeroVectorEnv, index: int) -> PublicOptions:
    rules = envs.batch.games[index]["rules"]
    if rules["paper"]:
        raise UserError(f"this bot cannot read {PAPER_ID}: oracle, random and silent play it")
    if index in envs.batch.looks and len(envs.batch.space.shape) == 3:
        raise UserError("this bot cannot read pictures in a look: use obs_type=vector")
    named = "can_fail", "lanes", "chords", "density", "highway_steps", "window", "highest_curtain"
    return PublicOptions(
        mode=MODES[rules["mode"]],
        reveal=bool(rules["reveal"]),
        pays_at_once=rules["pay_at"] not in (PAY_AT_PHRASE, PAY_AT_END),
        shortest_row_steps=int(rules["fastest_row_ticks"]) // TICKS_PER_STEP,
        **{name: rules[name].item() for name in named},
    )


def check_legible(shape: tuple[int, ...], options: PublicOptions) -> None:
    """Refuse a highway so crowded that the observation no longer tells each row's exact step."""
    highway, spacing = options.highway_steps, options.shortest_row_steps
    too_long = len(shape) == 3 and highway > palette.prepare(*shape[1:])[0]["track"][0]
    if too_long or spacing * vectors.TOP_SLOT < highway:
        raise UserError(
            f"this bot cannot read highway_steps={highway}: it needs rows at least a 24th of the "
            "highway apart, and in pictures at least a pixel for each step"
        )


def read(observation: np.ndarray, options: PublicOptions) -> Sight:
    if observation.ndim > 1:
        return _read_picture(observation, options)
    content = observation.astype(np.float32, copy=False).tobytes()
    rows, verdict = _read_vector(content, options.lanes, options.highway_steps)
    return Sight(list(rows), verdict)


@functools.lru_cache(maxsize=4_096)  # a short highway shows the same few screens again and again
def _read_vector(content: bytes, lanes: int, highway_steps: int) -> tuple[list[Row], int]:
    """In plain Python, as numpy's calls would cost more than the few rows do."""
    vector = np.frombuffer(content, np.float32)
    values, first_bar, rows = vector.tolist(), vectors.BAR_PLANES * vectors.SLOTS, []
    for place in vector[first_bar : vectors.VERDICT].nonzero()[0].tolist():
        bar, slot = divmod(place, vectors.SLOTS)
        height, notes, seen = slot - 1 + values[first_bar + place], 0, 0
        for lane, cell in enumerate(values[slot : first_bar : vectors.SLOTS][:lanes]):
            notes |= (cell == vectors.NOTE) << lane
            seen |= (cell != vectors.DARK) << lane
        rows.append(Row(round(height * highway_steps / vectors.TOP_SLOT), bar, notes, seen))
    hit, mistake = values[vectors.VERDICT : vectors.LIVE_LANES]
    return sorted(rows), HIT if hit else MISTAKE if mistake else NO_VERDICT


@functools.cache
def _picture_key(size: int, channels: int, highway_steps: int) -> tuple[np.ndarray, ...]:
    """The line of each step, the column of each lane, and the colours that mean something."""
    layout, steps = palette.prepare(size, channels)[0][0], np.arange(highway_steps + 1)
    lines = row_top(int(layout["track"]), highway_steps, steps) + layout["row_height"] // 2
    columns = layout["note_left"] + layout["lane_width"] * np.arange(LANES)
    tables = palette.LIT_BARS, palette.DARK_BARS, palette.NOTES, palette.VERDICTS
    shown = slice(3) if channels == 3 else slice(3, None)
    return lines, columns, *(np.array(table, np.uint8)[:, shown] for table in tables)


def _read_picture(frame: np.ndarray, options: PublicOptions) -> Sight:
    key = _picture_key(*frame.shape[1:], options.highway_steps)
    lines, columns, lit_bars, dark_bars, note_colours, verdicts = key
    # A bar always shows its kind at the picture's edge, and a cell its state at its lane's middle.
    distances, bars = (frame[lines, :1] == lit_bars).all(axis=-1).nonzero()
    cells = frame[lines[distances, None], columns]
    notes = (cells == note_colours).all(axis=-1)
    dark = (cells == dark_bars[bars, None]).all(axis=-1)
    verdict = (frame[-1, 0] == verdicts).all(axis=-1).argmax()
    seen = ~dark @ LANE_BITS & (1 << options.lanes) - 1
    parts = (part.tolist() for part in (distances, bars, notes @ LANE_BITS, seen))
    return Sight(list(map(Row, *parts)), int(verdict))
