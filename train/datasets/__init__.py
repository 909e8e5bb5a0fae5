"""Datasets for offline learning. Actions are gathered first, and then played again to record."""

from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from endless_hero.checks import Number, UserError, check
from endless_hero.train.figures import summarise
from endless_hero.train.players.evaluation import DEFAULT_CAP
from endless_hero.train.players.player import Player, PlayerSource, holds_replays


def make_dataset(
    player: PlayerSource,
    env: str | None = None,
    *,
    name: str | None = None,
    directory: str | Path | None = None,
    options: Mapping[str, Any] | None = None,
    episodes: int = 100,
    mistakes: float = 0.0,
    seed: int = 0,
    obs_type: str | None = None,
    cap: int = DEFAULT_CAP,
    env_args: Mapping[str, Any] | None = None,
    player_args: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """Write a Minari dataset of a player's episodes, or of replays, and return what it holds.

    `player` and the arguments that `evaluate` also has mean what they do there. `mistakes` is the
    share of steps whose action is changed. `name` is Minari's id, and `directory` its root folder.
    """
    from endless_hero.train.datasets import performances, recording

    try:
        from endless_hero.train.datasets import minari_folder
    except ImportError as error:
        raise UserError(
            f'datasets need Minari ({error}): in a clone, run pip install ".[dataset]"'
        ) from None

    mistakes = check("mistakes", mistakes, Number(0, 1))
    asked = env, obs_type, options, env_args
    if holds_replays(player):
        source = performances.of_replays(str(player), *asked, mistakes, seed)
    else:
        chosen = Player(player, player_args)
        source = performances.of_player(chosen, chosen.task(*asked), episodes, cap, mistakes, seed)
    about = {**source.about, "mistakes": mistakes, "seed": int(seed)}
    figures = []
    with (
        closing(source.env),
        minari_folder.new_dataset(name, directory, source.env, about) as dataset,
    ):
        for performance in source.performances:
            episode = recording.record(source.env, performance)
            dataset.add(performance, episode)
            figures.append(episode.figures)
    return {**dataset.summary(), **about, **summarise(figures)}
