"""The cards of the results screen, one for each seat."""

from collections.abc import Sequence

from endless_hero.modes.registry import mode_of
from endless_hero.play.match import Seat
from endless_hero.play.widgets import STAGE_WIDTH
from endless_hero.render.canvas import BLACK, WHITE, Canvas, Colour, Sketch, blend
from endless_hero.render.hud import DIM, EDGE, PANEL, YELLOW
from endless_hero.render.pieces import STAR

CARD_WIDTH = 420
STAR_ACCURACIES = (0.2, 0.4, 0.6, 0.8, 0.95)


def draw_results(canvas: Canvas, seats: Sequence[Seat]) -> None:
    middle, (words, colour) = STAGE_WIDTH / 2, seats[0].ending
    canvas.glow(blend(colour, BLACK, 0.5), (middle, 50), 520, 150)
    canvas.text(words, (middle, 50), 66, colour, slanted=True)
    scores = [int(seat.game["score"]) for seat in seats]
    for place, seat in enumerate(seats):
        leads = len(seats) > 1 and sum(score >= scores[place] for score in scores) == 1
        x = middle + (CARD_WIDTH + 24) * (place - (len(seats) - 1) / 2)
        _draw_card(canvas.moved(x, 114), seat, leads)


def _paint_star(sketch: Sketch, colour: Colour) -> None:
    sketch.polygon(colour, [(16 * x, 16 * y) for x, y in STAR])


def _draw_card(canvas: Canvas, seat: Seat, leads: bool) -> None:
    """(0, 0) is the middle of the card's top edge."""
    game = seat.game
    hits, misses, wrong = (int(game[name]) for name in ("hits", "misses", "wrong"))
    accuracy = seat.info.get("accuracy", hits / max(1, hits + misses + wrong))
    canvas.box(PANEL, (0, 138), CARD_WIDTH, 276, radius=16, edge=YELLOW if leads else EDGE)
    canvas.text(seat.label, (0, 26), 26, room=CARD_WIDTH - 30)
    caption = seat.caption if seat.over else f"{seat.caption}  ·  still playing".strip(" ·")
    canvas.text(caption, (0, 48), 17, DIM, room=CARD_WIDTH - 30)
    canvas.text(f"{game['score']:,}", (0, 88), 76, YELLOW if leads else WHITE)
    for place, needed in enumerate(STAR_ACCURACIES):
        colour = YELLOW if accuracy >= needed else EDGE
        canvas.stamp(_paint_star, (38 * (place - 2), 136), (34, 34), colour)
    figures = {
        "ACCURACY": f"{accuracy:.1%}",
        "BEST STREAK": f"{game['best_streak']:,}",
        mode_of(game).progress_unit.upper(): f"{game['progress']:,}",
        "HITS": f"{hits:,}",
        "MISSES": f"{misses:,}",
        "WRONG": f"{wrong:,}",
    }
    for place, (name, value) in enumerate(figures.items()):
        x, y = 128 * (place % 3 - 1), 182 + 52 * (place // 3)
        canvas.text(value, (x, y), 32)
        canvas.text(name, (x, y + 21), 16, DIM)
