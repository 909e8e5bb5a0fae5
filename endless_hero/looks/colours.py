"""The palettes and the backgrounds. A colour is red, green, blue and its level in grayscale."""

from collections.abc import Callable

import numpy as np

Recolour = Callable[[np.ndarray], np.ndarray]


def _with_grey(rgb: np.ndarray, grey: np.ndarray) -> np.ndarray:
    return np.concatenate([rgb, grey], axis=-1)


def _sepia(colours: np.ndarray) -> np.ndarray:
    """One hue, so that only brightness is left to tell things apart."""
    level = colours[..., 3:] / 255
    return (1 - level) * (38, 20, 6, 24) + level * (255, 236, 190, 225)


# Each keeps the default colours' differences, so bars, dark and notes can still be told apart.
PALETTES: dict[str | None, Recolour] = {
    None: lambda colours: colours,
    "negative": lambda colours: 255 - colours,
    "swapped": lambda colours: _with_grey(
        colours[..., [2, 0, 1]], 255 * (colours[..., 3:] / 255) ** 0.8
    ),
    "sepia": _sepia,
    "pastel": lambda colours: np.add((84, 70, 92, 72), colours * (0.67, 0.72, 0.63, 0.71)),
}


def _speckle(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """A hash, so that no release of numpy's generators can change the picture."""
    cell = (x // 2).astype(np.uint32) * np.uint32(374_761_393)
    cell = cell + (y // 2).astype(np.uint32) * np.uint32(668_265_263)
    return ((cell ^ cell >> 13) * np.uint32(1_274_126_177) >> 24) / 255


# From 0 to 1, at a place in 84ths of the picture's side.
TEXTURES: dict[str | None, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    None: lambda x, y: 0 * (x + y),
    "stripes": lambda x, y: (x + y) // 6 % 2,
    "checker": lambda x, y: (x // 6 + y // 6) % 2,
    "speckle": _speckle,
    "waves": lambda x, y: 0.5 + 0.5 * np.sin(y * 0.55 + 2.2 * np.sin(x * 0.25)),
}
# What a texture adds at its height. The dark stays black, and the road stays below its bars.
ROAD_TEXTURE, BACKDROP_TEXTURE = (26, 44, 52, 40), (70, 44, 96, 64)

DECOY_BRIGHTNESS = 0.6  # of the notes' own colours, which decoys borrow
TAIL_BRIGHTNESS = 0.72
STAR_CORE = (255, 255, 255, 140)
SHADOW_BRIGHTNESS = 0.4  # a black shadow would not show on so dark a road
