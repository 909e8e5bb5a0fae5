"""The forms of notes and decoys, as the share of each pixel that they cover."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

# Whether a point is inside, with x and y from -1 to 1 across the figure's box and y downwards.
Inside = Callable[[np.ndarray, np.ndarray], np.ndarray]


class Shape(NamedTuple):
    inside: Inside
    height: float  # in rows: more for a shape that fills less of its box


SHAPES: dict[str | None, Shape] = {
    None: Shape(lambda x, y: np.maximum(abs(x), abs(y)) <= 1, 1),
    "oval": Shape(lambda x, y: np.hypot(x, y) <= 1, 5 / 3),
    "diamond": Shape(lambda x, y: abs(x) + abs(y) <= 1.1, 5 / 3),
    "triangle": Shape(lambda x, y: 2 * abs(x) <= y + 1.2, 5 / 3),
    "bowtie": Shape(lambda x, y: abs(y) <= 0.2 + 0.9 * abs(x), 5 / 3),
}
# Width and height, against the default note's.
SIZES: dict[str | None, tuple[float, float]] = {
    None: (1, 1),
    "small": (0.6, 0.7),
    "narrow": (0.4, 1),
    "tall": (1, 1.6),
    "large": (1.25, 1.5),
}


class Decoy(NamedTuple):
    inside: Inside
    size: tuple[float, float]  # in 84ths of the picture's side
    speed: tuple[float, float]  # the greatest, in pictures a second; notes fall at 0.71


DECOYS = {
    "dots": Decoy(lambda x, y: np.hypot(x, y) <= 1, (4, 4), (0.05, -0.5)),
    "crosses": Decoy(lambda x, y: np.minimum(abs(x), abs(y)) <= 0.2, (5, 5), (0.5, 0.1)),
    "rain": Decoy(lambda x, y: abs(x + y) <= 0.5, (4, 7), (-0.4, 1.6)),
    "rings": Decoy(lambda x, y: abs(np.hypot(x, y) - 0.83) <= 0.17, (7, 7), (0.1, 0.7)),
}


class Box(NamedTuple):
    """In pixels, on a canvas of height x width."""

    canvas: tuple[int, int]
    x: float  # of its middle
    y: float
    width: float
    height: float

    def cover(self, inside: Inside) -> np.ndarray:
        fine = max(1, min(6, math.ceil(40 / self.height)))  # samples along a pixel's side
        first = max(0, math.floor(self.x - self.width / 2))
        last = min(self.canvas[1], math.ceil(self.x + self.width / 2))
        rows, columns = np.ogrid[: self.canvas[0] * fine, first * fine : last * fine]
        x = ((columns + 0.5) / fine - self.x) / (self.width / 2)
        y = ((rows + 0.5) / fine - self.y) / (self.height / 2)
        samples = inside(x, y) & (abs(x) <= 1) & (abs(y) <= 1)
        cover = np.zeros(self.canvas)
        cover[:, first:last] = samples.reshape(self.canvas[0], fine, -1, fine).mean(axis=(1, 3))
        return cover


def full_strength(cover: np.ndarray) -> np.ndarray:
    """A figure of a pixel or two would otherwise fade away."""
    return cover / cover.max()


def outlined(box: Box, inside: Inside, stroke: float) -> np.ndarray:
    stroke = min(stroke, box.width / 3, box.height / 3)  # so that a hollow is always left
    across, down = 2 * stroke / box.width, 2 * stroke / box.height

    def on_edge(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        deep = (abs(x) <= 1 - across) & (abs(y) <= 1 - down)
        for right, lower in (across, 0), (-across, 0), (0, down), (0, -down):
            deep &= inside(x + right, y + lower)
        return inside(x, y) & ~deep

    return box.cover(on_edge)


def hatched(cover: np.ndarray, stroke: float) -> np.ndarray:
    y, x = np.indices(cover.shape)
    return cover * np.where((x + y) // max(1, stroke) % 3 == 2, 0.2, 1)


def blurred(cover: np.ndarray, spread: float) -> np.ndarray:
    down, across = (
        np.exp(-0.5 * (np.subtract.outer(np.arange(side), np.arange(side)) / spread) ** 2)
        for side in cover.shape
    )
    blur = down @ cover @ across
    return blur * (blur > 0.03 * blur.max())
