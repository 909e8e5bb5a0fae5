"""One step of a batch of generated songs in the default look, for each kind of observation.

They take `PLAIN_GAME`s, and draw each while it is still in cache. Every other batch goes through
`episodes.play_screens` and one of the `painters`.
"""

import numpy as np

from endless_hero.engine.compiled import kernel, prefetch_item, zero_items
from endless_hero.engine.episodes import obey, show_player
from endless_hero.engine.pixels import paint_frame
from endless_hero.engine.vectors import VECTOR_SIZE, write_vector


@kernel
def play_vectors(
    commands: np.ndarray,
    reports: np.ndarray,
    vectors: np.ndarray,
    games: np.ndarray,
    upcoming: np.ndarray,
    streams: np.ndarray,
    screens: np.ndarray,
    time_limit: int,
) -> None:
    for index in range(len(games)):
        zero_items(vectors, index * VECTOR_SIZE, VECTOR_SIZE)  # early, to overlap with the step
        obey(games, upcoming, streams, reports, index, commands[index], time_limit)
        for item in range(0, VECTOR_SIZE, 16):
            prefetch_item(vectors, (index + 2) * VECTOR_SIZE + item)
        show_player(games[index], screens[0])
        write_vector(vectors[index], screens[0])


@kernel
def play_frames(
    commands: np.ndarray,
    reports: np.ndarray,
    frames: np.ndarray,
    games: np.ndarray,
    upcoming: np.ndarray,
    streams: np.ndarray,
    screens: np.ndarray,
    time_limit: int,
    layouts: np.ndarray,
    lines: np.ndarray,
) -> None:
    for index in range(len(games)):
        obey(games, upcoming, streams, reports, index, commands[index], time_limit)
        show_player(games[index], screens[0])
        paint_frame(frames[index], screens[0], layouts[0], lines)
