"""Scoring a player on many variations of one task at once, all on the same unseen songs."""

from collections.abc import Mapping
from typing import Any

from endless_hero.checks import Whole, check
from endless_hero.train.figures import mean_figures
from endless_hero.train.games import Task
from endless_hero.train.players.episodes import MAX_GAMES, Seeds, play_episodes
from endless_hero.train.players.evaluation import evaluate_task, with_cap
from endless_hero.train.players.player import Player
from endless_hero.train.seeds import Purpose, derive_seed

Variations = Mapping[str, Mapping[str, Any]]


def score_variations(
    player: Player, task: Task, variations: Variations, episodes: int, seed: int, cap: int
) -> dict[str, dict[str, float]]:
    """The mean figures under each set of options. For speed, a batch holds many sets."""
    episodes = check("episodes", episodes, Whole(1, 1_000_000))
    varied = {name: task.with_options(options) for name, options in variations.items()}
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
        for own in play_episodes(player, task, len(names), Seeds.unseen(seed), MAX_GAMES, options):
            rows[names[own.game]].append(own.figures)
    return {name: mean_figures(own) for name, own in rows.items()}
