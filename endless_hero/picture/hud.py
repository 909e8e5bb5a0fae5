"""What stands around the highway: the task, the score, the progress and the rock meter."""

from typing import Any

from endless_hero.engine.records import MISTAKE
from endless_hero.engine.scoring import HITS_PER_MULTIPLIER, MAX_MULTIPLIER, METER_FULL, multiplier
from endless_hero.options import DIFFICULTIES, MODES
from endless_hero.picture.canvas import BLACK, HEIGHT, WHITE, WIDTH, Canvas, blend

DIM, PANEL = (176, 164, 210), (28, 20, 52)
RED, YELLOW, GREEN = (255, 70, 80), (255, 214, 60), (70, 230, 110)
MULTIPLIER_COLOURS = (WHITE, YELLOW, GREEN, (205, 130, 255))
TASKS = {
    "hero": "Strike each note as it reaches the frets",
    "blind": "Notes vanish early: play them from memory",
    "echo": "Watch the riff once, then play it unseen",
    "mystery": "Guess the hidden riff: a wrong guess restarts it",
    "spotlight": "Notes show only in the lights: remember them",
}
RIFF_MODES = ("echo", "mystery")


def draw_hud(canvas: Canvas, game: Any, label: str) -> None:
    """`game` is a `Game` record."""
    rules = game["rules"]
    mode, difficulty = MODES[rules["mode"]], list(DIFFICULTIES)[rules["difficulty"]]
    title = f"{'endless ' if rules['endless'] else ''}{mode}  ·  {difficulty}".upper()
    canvas.text(label or title, (WIDTH / 2, 22), 30)
    canvas.text(TASKS[mode], (WIDTH / 2, 50), 23, DIM)
    _draw_score(canvas, game)
    riff = mode in RIFF_MODES
    canvas.box(PANEL, (432, 110), 80, 56, radius=8)
    canvas.text("ROWS" if riff else "PHRASES", (432, 96), 17, DIM)
    canvas.text(f"{game['progress']}", (432, 120), 32)
    if not riff:
        _draw_meter(canvas, int(game["meter"]))
    if game["verdict"] == MISTAKE:
        canvas.box(RED, (WIDTH / 2, HEIGHT - 3), WIDTH, 6)
    if game["terminated"] or game["truncated"]:
        words, colour = (
            ("CLEARED", GREEN)
            if game["success"]
            else ("FAILED", RED)
            if game["terminated"]
            else ("TIME", WHITE)
        )
        canvas.box(BLACK, (WIDTH / 2, 260), 230, 66, radius=12)
        canvas.text(words, (WIDTH / 2, 262), 56, colour)


def _draw_score(canvas: Canvas, game: Any) -> None:
    streak, score = int(game["streak"]), f"{game['score']:,}"
    canvas.box(PANEL, (60, 110), 104, 56, radius=8)
    canvas.text("SCORE", (60, 96), 17, DIM)
    canvas.text(score, (60, 120), min(32, 250 // len(score)))
    times = multiplier(streak)
    colour = MULTIPLIER_COLOURS[times - 1]
    canvas.oval(PANEL, (48, 178), 54, 54)
    canvas.oval(colour, (48, 178), 54, 54, outline=3)
    canvas.text(f"x{times}", (48, 179), 32, colour)
    earned = HITS_PER_MULTIPLIER if times == MAX_MULTIPLIER else streak % HITS_PER_MULTIPLIER
    for pip in range(HITS_PER_MULTIPLIER):
        canvas.box(colour if pip < earned else (66, 54, 100), (21 + 6 * pip, 217), 4, 9)
    canvas.text(f"{streak:,} in a row", (48, 236), 17, DIM)


def _draw_meter(canvas: Canvas, meter: int) -> None:
    segments, x, bottom = 20, 448, 296
    canvas.box(PANEL, (x, 238), 48, 168, radius=8)
    for segment in range(segments):
        colour = (RED, YELLOW, GREEN)[3 * segment // segments]
        filled = meter * segments > segment * METER_FULL
        canvas.box(
            colour if filled else blend(colour, PANEL, 0.82), (x, bottom - 7 * segment), 30, 5
        )
    canvas.text("ROCK", (x, 311), 17, DIM)
