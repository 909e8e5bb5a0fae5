"""Scoring a player on many variations of one task at once, all on the same unseen songs."""

import dataclasses
from collections.abc import Mapping
from contextlib import closing
from typing import Any

from endless_hero.checks import Whole, check
from endless_hero.train.evaluation import MAX_GAMES, evaluate_task, play, with_cap
from endless_hero.train.figures import mean_figures
from endless_hero.train.games import Task, make_games
from endless_hero.train.players import Player
from endless_hero.train.seeds import Purpose, derive_seed

Variations = Mapping[str, Mapping[str, Any]]


def score_variations(
    player: Player, task: Task, variations: Variations, episodes: int, seed: int, cap: int
) -> dict[str, dict[str, float]]:
    """The mean figures under each set of options. For speed, a batch holds many sets."""
    episodes = check("episodes", episodes, Whole(1, 1_000_000))
    varied = {
        name: dataclasses.replace(task, options={**task.options, **options})
        for name, options in variations.items()
    }
    if not task.is_ours:
        return {
            name: evaluate_task(player, own, episodes, seed, cap)["means"]
            for name, own in varied.items()
        }
    songs = [derive_seed(seed, Purpose.EVALUATION, episode) for episode in range(episodes)]
    capped = {name: with_cap(own, cap)[0].options for name, own in varied.items()}
    owed = [(name, {"song_seed": song, **capped[name]}) for name in capped for song in songs]
    rows: dict[str, list[dict[str, float]]] = {name: [] for name in variations}
    for first in range(0, len(owed), MAX_GAMES):
        names, options = zip(*owed[first : first + MAX_GAMES], strict=True)
        games = make_games(task, len(names))
        assert games.ours
        with closing(games.envs):
            games.ours.set_options(options)
            steps, playing = play(player, games, seed), set(range(games.count))
            while playing:
                for episode in next(steps):
                    if episode.game in playing:
                        playing.remove(episode.game)
                        rows[names[episode.game]].append(episode.figures)
    return {name: mean_figures(own) for name, own in rows.items()}
