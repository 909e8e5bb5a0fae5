"""The large picture, drawn with pygame on plain surfaces: no display is needed or started."""

import numpy as np
import pygame

from endless_hero.engine.episodes import show_game
from endless_hero.engine.records import PLAYER, SCREEN, TRUTH, TWIN
from endless_hero.picture.canvas import HEIGHT, WIDTH, Canvas
from endless_hero.picture.highway import draw_highway, empty_stage
from endless_hero.picture.hud import draw_hud


def draw_game(games: np.ndarray, index: int, with_truth: bool = False) -> np.ndarray:
    """A game as height x width x RGB: the player's view, and beside it the truth if asked."""
    game = games[index]
    own_view = TWIN if game["rules"]["reveal"] else PLAYER
    views = {own_view: "PLAYER'S VIEW", TRUTH: "THE TRUTH"} if with_truth else {own_view: ""}
    screens = np.zeros(1, SCREEN)
    panels = []
    for view, label in views.items():
        show_game(games, index, screens, view)
        canvas = Canvas(empty_stage(int(game["rules"]["lanes"])))
        draw_highway(canvas, screens[0], game)
        draw_hud(canvas, game, label)
        pixels = pygame.image.tobytes(canvas.finished(), "RGB")
        panels.append(np.frombuffer(pixels, np.uint8).reshape(HEIGHT, WIDTH, 3))
    return np.hstack(panels)
