"""What stands around the highway: the task, the score, the progress and the rock meter."""

import math
from typing import Any

from endless_hero.engine.records import MISTAKE
from endless_hero.engine.rules.scoring import (
    HITS_PER_MULTIPLIER,
    MAX_MULTIPLIER,
    METER_FULL,
    multiplier,
)
from endless_hero.modes.registry import mode_of
from endless_hero.options import DIFFICULTIES
from endless_hero.render.canvas import (
    BLACK,
    HEIGHT,
    WHITE,
    WIDTH,
    Canvas,
    Colour,
    Point,
    Sketch,
    blend,
)

DIM, PANEL, EDGE = (176, 164, 210), (22, 16, 44), (62, 48, 104)
RED, YELLOW, GREEN = (255, 70, 80), (255, 214, 60), (70, 230, 110)
MULTIPLIER_COLOURS = (WHITE, YELLOW, GREEN, (205, 130, 255))


def title_of(game: Any) -> str:
    rules = game["rules"]
    mode, difficulty = mode_of(game).name, list(DIFFICULTIES)[rules["difficulty"]]
    return f"{'endless ' if rules['endless'] else ''}{mode}  ·  {difficulty}".upper()


def ending_of(game: Any) -> tuple[str, Colour]:
    if game["success"]:
        return "CLEARED", GREEN
    if not game["terminated"]:
        return "TIME", WHITE
    return ("GAME OVER", YELLOW) if game["rules"]["endless"] else ("FAILED", RED)


def draw_hud(
    canvas: Canvas,
    game: Any,
    label: str,
    caption: str = "",
    ending: tuple[str, Colour] | None = None,
) -> None:
    """`game` is a `Game` record. The others replace its title, its task and its last word."""
    mode = mode_of(game)
    canvas.text(label or title_of(game), (WIDTH / 2, 23), 30, room=WIDTH - 20)
    canvas.text(caption or mode.caption, (WIDTH / 2, 52), 21, DIM, room=WIDTH - 20)
    _draw_counter(canvas, 62, 104, "SCORE", int(game["score"]))
    _draw_multiplier(canvas, int(game["streak"]))
    _draw_counter(canvas, 432, 76, mode.progress_unit.upper(), int(game["progress"]))
    if mode.has_meter:
        _draw_meter(canvas, int(game["meter"]))
    if game["verdict"] == MISTAKE:
        canvas.box(RED, (WIDTH / 2, HEIGHT - 3), WIDTH, 6)
    if game["terminated"] or game["truncated"]:
        words, colour = ending or ending_of(game)
        canvas.box(PANEL, (WIDTH / 2, 290), 280, 70, radius=14, edge=colour)
        canvas.text(words, (WIDTH / 2, 292), 54, colour, slanted=True)


def _draw_counter(canvas: Canvas, x: float, width: float, name: str, value: int) -> None:
    digits = f"{value:,}"
    canvas.box(PANEL, (x, 112), width, 58, radius=10, edge=EDGE)
    canvas.text(name, (x, 98), 16, DIM)
    canvas.text(digits, (x, 122), min(34, 2.3 * width // len(digits)))


def _paint_dial(sketch: Sketch, colour: Colour, earned: int) -> None:
    def around(pips: float, radius: float) -> Point:
        turn = 2 * math.pi * pips / HITS_PER_MULTIPLIER
        return radius * math.sin(turn), -radius * math.cos(turn)

    sketch.oval(PANEL, (0, 0), 76, 76)
    for pip in range(HITS_PER_MULTIPLIER):
        arc = [around(pip + share / 10, 34) for share in range(1, 10)]
        sketch.polygon(colour if pip < earned else EDGE, [(0, 0), *arc])
    sketch.oval(PANEL, (0, 0), 55, 55)


def _draw_multiplier(canvas: Canvas, streak: int) -> None:
    times = multiplier(streak)
    colour, centre = MULTIPLIER_COLOURS[times - 1], (54, 190)
    earned = HITS_PER_MULTIPLIER if times == MAX_MULTIPLIER else streak % HITS_PER_MULTIPLIER
    if times > 1:
        canvas.glow(blend(colour, BLACK, 0.2), centre, 130, 130)
    canvas.stamp(_paint_dial, centre, (76, 76), colour, earned)
    canvas.text(f"x{times}", (centre[0], centre[1] + 1), 38, colour)
    canvas.text(f"{streak:,} in a row", (centre[0], 242), 18, DIM)


def _draw_meter(canvas: Canvas, meter: int) -> None:
    segments, x, bottom = 21, 444, 304
    canvas.box(PANEL, (x, 244), 52, 186, radius=10, edge=EDGE)
    for segment in range(segments):
        colour = (RED, YELLOW, GREEN)[3 * segment // segments]
        filled = meter * segments > segment * METER_FULL
        shade = colour if filled else blend(colour, PANEL, 0.84)
        canvas.box(shade, (x, bottom - 7 * segment), 32, 5, radius=2)
    canvas.text("ROCK", (x, 322), 16, DIM)
