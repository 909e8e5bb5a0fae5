"""Smooth shapes and text: drawn at twice the size, then scaled down."""

import functools
from collections.abc import Sequence

import pygame

WIDTH, HEIGHT = 480, 544
_ZOOM = 2

Colour = tuple[int, ...]
Point = tuple[float, float]

WHITE, BLACK = (255, 255, 255), (0, 0, 0)


def blend(colour: Colour, other: Colour, share: float) -> Colour:
    return tuple(
        round(own + (to - own) * share) for own, to in zip(colour[:3], other[:3], strict=True)
    )


@functools.lru_cache(maxsize=512)
def _lettering(text: str, size: int, colour: Colour) -> pygame.Surface:
    pygame.font.init()
    return pygame.font.Font(None, size * _ZOOM).render(text, True, colour)


class Canvas:
    def __init__(self, background: "Canvas | None" = None) -> None:
        size = WIDTH * _ZOOM, HEIGHT * _ZOOM
        self._surface: pygame.Surface = (
            background._surface.copy() if background else pygame.Surface(size, depth=32)
        )

    def finished(self) -> pygame.Surface:
        return pygame.transform.smoothscale(self._surface, (WIDTH, HEIGHT))

    def polygon(self, colour: Colour, points: Sequence[Point]) -> None:
        pygame.draw.polygon(self._surface, colour, [(x * _ZOOM, y * _ZOOM) for x, y in points])

    def line(self, colour: Colour, start: Point, end: Point, width: float) -> None:
        ends = [(x * _ZOOM, y * _ZOOM) for x, y in (start, end)]
        pygame.draw.line(self._surface, colour, ends[0], ends[1], max(1, round(width * _ZOOM)))

    def oval(
        self, colour: Colour, centre: Point, width: float, height: float, outline: float = 0
    ) -> None:
        pygame.draw.ellipse(
            self._surface, colour, _box(centre, width, height), round(outline * _ZOOM)
        )

    def box(
        self, colour: Colour, centre: Point, width: float, height: float, radius: int = 0
    ) -> None:
        pygame.draw.rect(
            self._surface, colour, _box(centre, width, height), border_radius=radius * _ZOOM
        )

    def text(self, text: str, centre: Point, size: int, colour: Colour = WHITE) -> None:
        letters = _lettering(text, size, colour)
        self._surface.blit(letters, letters.get_rect(center=(centre[0] * _ZOOM, centre[1] * _ZOOM)))


def _box(centre: Point, width: float, height: float) -> pygame.Rect:
    left, top = centre[0] - width / 2, centre[1] - height / 2
    return pygame.Rect(*(round(value * _ZOOM) for value in (left, top, width, height)))
