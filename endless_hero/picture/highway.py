"""The highway in perspective: its lanes and lights, its rows, and the frets."""

import functools
from typing import Any

from endless_hero.engine import palette
from endless_hero.engine.records import CALL_BAR, PLAIN_BAR, RESPONSE_BAR, START_BAR
from endless_hero.options import LANES
from endless_hero.picture.canvas import BLACK, HEIGHT, WHITE, WIDTH, Canvas, Colour, Point, blend

TOP_Y, STRIKE_Y = 84, 478
LANE_WIDTH = 74
FAR_SCALE = 0.46  # how large things look at the top, against their size at the strike line
NEAR_END = -0.06  # the road runs on a little past the frets
FLASH_SECONDS = 0.15

LANE_COLOURS: list[Colour] = [colour[:3] for colour in palette.NOTES]
SKY, GLOW = (10, 8, 24), (52, 22, 84)
ROAD, INERT_ROAD, DARK_ROAD = (50, 48, 72), (24, 20, 38), (4, 4, 8)
BAR_LABELS = {CALL_BAR: "WATCH", START_BAR: "START", RESPONSE_BAR: "PLAY"}


def _scale(depth: float) -> float:
    return 1 / (1 + depth * (1 / FAR_SCALE - 1))


def _place(across: float, depth: float) -> Point:
    """`across` counts lanes from the left edge; `depth` is 0 at the frets and 1 at the top."""
    scale = _scale(depth)
    y = STRIKE_Y - (STRIKE_Y - TOP_Y) * (1 - scale) / (1 - FAR_SCALE)
    return WIDTH / 2 + (across - LANES / 2) * LANE_WIDTH * scale, y


def _strip(
    canvas: Canvas, colour: Colour, left: float, right: float, near: float, far: float
) -> None:
    canvas.polygon(
        colour, [_place(left, near), _place(right, near), _place(right, far), _place(left, far)]
    )


@functools.cache
def empty_stage(lanes: int) -> Canvas:
    canvas = Canvas()
    for y in range(0, HEIGHT, 34):
        canvas.box(blend(SKY, GLOW, y / HEIGHT), (WIDTH / 2, y + 17), WIDTH, 34)
    _strip(canvas, (150, 110, 255), -0.09, LANES + 0.09, NEAR_END, 1.03)
    _strip(canvas, (14, 12, 24), -0.04, LANES + 0.04, NEAR_END, 1.03)
    for lane in range(LANES):
        colour = blend(ROAD, LANE_COLOURS[lane], 0.09) if lane < lanes else INERT_ROAD
        _strip(canvas, colour, lane + 0.02, lane + 0.98, NEAR_END, 1.03)
    return canvas


def draw_highway(canvas: Canvas, screen: Any, game: Any) -> None:
    """`screen` and `game` are a `Screen` and a `Game` record."""
    highway, lanes = int(screen["highway_steps"]), int(screen["lanes"])
    for lane in range(lanes):
        low, high = int(screen["light_low"][lane]), int(screen["light_high"][lane])
        if low > 0:
            _strip(canvas, DARK_ROAD, lane + 0.02, lane + 0.98, NEAR_END, (low - 0.5) / highway)
        if high < highway:
            _strip(canvas, DARK_ROAD, lane + 0.02, lane + 0.98, (high + 0.5) / highway, 1.03)
            if low > 0:
                beam = blend(ROAD, (255, 244, 200), 0.3)
                _strip(
                    canvas,
                    beam,
                    lane + 0.02,
                    lane + 0.98,
                    (low - 0.5) / highway,
                    (high + 0.5) / highway,
                )
    canvas.line((200, 200, 220), _place(0, 0), _place(LANES, 0), 4)
    for lane in range(lanes):
        _draw_fret(canvas, lane)
    for row in reversed(range(screen["rows"])):
        fields = (int(screen[name][row]) for name in ("bar", "notes", "seen"))
        _draw_row(canvas, int(screen["distance"][row]) / highway, lanes, *fields)
    _draw_strikes(canvas, game)


def _draw_fret(canvas: Canvas, lane: int) -> None:
    centre = _place(lane + 0.5, 0)
    canvas.oval(BLACK, (centre[0], centre[1] + 3), 66, 40)
    canvas.oval(LANE_COLOURS[lane], centre, 64, 36)
    canvas.oval(blend(LANE_COLOURS[lane], BLACK, 0.85), centre, 50, 25)


def _draw_row(canvas: Canvas, depth: float, lanes: int, bar: int, notes: int, seen: int) -> None:
    scale, colour = _scale(depth), palette.LIT_BARS[bar][:3]
    canvas.line(
        colour, _place(0, depth), _place(LANES, depth), (2.5 if bar == PLAIN_BAR else 5) * scale
    )
    if bar in BAR_LABELS:
        x, y = _place(LANES, depth)
        canvas.text(BAR_LABELS[bar], (x + 27, y), 16, colour)
    for lane in range(lanes):
        centre = _place(lane + 0.5, depth)
        if notes >> lane & 1:
            _draw_gem(canvas, centre, scale, LANE_COLOURS[lane])
        elif bar != PLAIN_BAR and not seen >> lane & 1:
            canvas.oval(DARK_ROAD, centre, 46 * scale, 27 * scale)
            canvas.text("?", centre, round(28 * scale), colour)


def _draw_gem(canvas: Canvas, centre: Point, scale: float, colour: Colour) -> None:
    layers = (
        (BLACK, 4, 62, 35),
        ((215, 215, 228), 2, 58, 31),
        (blend(colour, BLACK, 0.35), -1, 54, 29),
        (colour, -4, 48, 24),
        (blend(colour, WHITE, 0.85), -8, 22, 10),
    )
    for shade, drop, width, height in layers:
        canvas.oval(shade, (centre[0], centre[1] + drop * scale), width * scale, height * scale)


def _draw_strikes(canvas: Canvas, game: Any) -> None:
    flash_steps = max(1.0, FLASH_SECONDS * game["rules"]["steps_per_second"])
    for kind, draw in ("hit", _draw_flame), ("wrong", _draw_cross):
        age = float(game["time"] - game[f"{kind}_time"]) / flash_steps
        for lane in range(LANES):
            if age < 1 and game[f"{kind}_lanes"] >> lane & 1:
                draw(canvas, lane, age)


def _draw_flame(canvas: Canvas, lane: int, age: float) -> None:
    (x, y), colour = _place(lane + 0.5, 0), LANE_COLOURS[lane]
    canvas.oval(blend(WHITE, colour, age), (x, y), 68 + 14 * age, 40 + 9 * age, outline=3)
    outline = [
        (-24, 0),
        (-27, -24),
        (-17, -17),
        (-14, -46),
        (-6, -32),
        (1, -66),
        (9, -33),
        (16, -48),
        (19, -17),
        (27, -26),
        (24, 0),
        (0, 11),
    ]
    for shade, size in (colour, 1.0), (blend(colour, WHITE, 0.6), 0.7), (WHITE, 0.4):
        canvas.polygon(
            shade, [(x + dx * size, y + dy * size * (1 - 0.6 * age)) for dx, dy in outline]
        )


def _draw_cross(canvas: Canvas, lane: int, age: float) -> None:
    x, y = _place(lane + 0.5, 0)
    for colour, reach, width in (BLACK, 19, 15), ((255, 70, 120), 16, 9):
        for slant in (-1, 1):
            canvas.line(
                colour, (x - reach, y - slant * reach), (x + reach, y + slant * reach), width
            )
