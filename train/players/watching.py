"""Watching a player: its view beside the truth, in a window or as a GIF."""

import io
import itertools
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing

import numpy as np
from PIL import Image

from endless_hero.checks import UserError
from endless_hero.duel.recorded import ReplayedDuels
from endless_hero.render.renderer import Renderer
from endless_hero.replay import Replay, playback
from endless_hero.train.games import Task, make_games
from endless_hero.train.players.episodes import Seeds, play
from endless_hero.train.players.player import Player

MAX_GIF_RATE = 25  # frames a second; viewers play much faster GIFs slowly
LAST_FRAME_MS = 1_200

Frame = tuple[np.ndarray, int]  # a picture, and the steps a second of its episode


def frames(
    player: Player, task: Task, episodes: int, seed: int, with_truth: bool = True
) -> Generator[Frame, None, None]:
    if not task.is_ours:
        raise UserError(f"only Endless Hero's own ids can be watched, not {task.env}")
    games = make_games(task, 1, render_mode="debug_rgb_array" if with_truth else "rgb_array")
    with closing(games.envs) as envs:
        for _, ended in play(player, games, Seeds.unseen(seed)):
            yield envs.render()[0], envs.metadata["render_fps"]  # type: ignore[index, misc]
            episodes -= len(ended)
            if episodes == 0:
                return


def replay_frames(replays: Iterable[Replay]) -> Iterator[Frame]:
    from endless_hero.duel.picture import draw_duel
    from endless_hero.render.picture import draw_game

    for replay in replays:
        for env, _ in playback(replay):
            if isinstance(env, ReplayedDuels):
                picture = draw_duel(env.batch, 0, (replay.player, replay.rival or ""))
            elif env.batch.looks:
                picture = Renderer(env.batch, "debug_rgb_array").frame(0)
            else:
                picture = draw_game(env.batch.games, 0, with_truth=True, label=replay.player)
            yield picture, env.metadata["render_fps"]


def show_in_window(pictures: Iterable[Frame]) -> int:
    """Play until the frames end or the window is closed. Returns the frames shown."""
    from endless_hero.render.window import Window

    shown = 0
    with closing(Window(must_be_seen=True)) as window:
        for picture, rate in pictures:
            window.show(picture, rate)
            shown += 1
            if window.dismissed:
                break
    return shown


def encode_gif(
    pictures: Iterable[Frame], seconds: float, scale: float = 1.0, max_rate: int = MAX_GIF_RATE
) -> bytes:
    """At most so many seconds, at the speed of the game."""
    pictures = iter(pictures)
    first = next(pictures)
    rate = first[1]
    stride = -(-rate // max_rate)
    kept = itertools.islice(
        itertools.chain([first], pictures), 0, max(1, round(seconds * rate)), stride
    )
    images = [Image.fromarray(picture) for picture, _ in kept]
    size = round(images[0].width * scale), round(images[0].height * scale)
    images = [image.resize(size, Image.Resampling.BOX) for image in images]
    # One palette for all frames, so that only what moves is stored again.
    sample = Image.fromarray(np.vstack(list(map(np.asarray, images[:: max(1, len(images) // 16)]))))
    # The octree keeps the few bright pixels true, and the median cut keeps dark gradients smooth.
    bright = sample.quantize(160, Image.Quantize.FASTOCTREE)
    dark = images[0].quantize(95, Image.Quantize.MEDIANCUT)
    palette = Image.new("P", (1, 1))
    palette.putpalette((bright.getpalette() or []) + (dark.getpalette() or []))
    images = [image.quantize(palette=palette, dither=Image.Dither.NONE) for image in images]
    durations = [round(1000 * stride / rate)] * (len(images) - 1) + [LAST_FRAME_MS]
    gif = io.BytesIO()
    images[0].save(gif, "GIF", save_all=True, append_images=images[1:], duration=durations, loop=0)
    return gif.getvalue()
