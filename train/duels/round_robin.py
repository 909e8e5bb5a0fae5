"""Every player against every other, on songs that no training run has seen."""

import itertools
import math
from collections.abc import Mapping, Sequence
from contextlib import closing
from typing import Any

import numpy as np

from endless_hero.checks import UserError, Whole, check
from endless_hero.duel.arena import Arena
from endless_hero.duel.options import check_duel_options
from endless_hero.engine.records import LOOK, REPORT
from endless_hero.registry import DUEL_IDS, id_presets, is_duel_id
from endless_hero.train.duels.entrants import Entrant, EntrantSource, Seated
from endless_hero.train.evaluation import MAX_GAMES
from endless_hero.train.seeds import Purpose, derive_seed

DEFAULT_GAMES = 50
MAX_PLAYERS = 64
Z_95 = 1.959964


def round_robin(
    players: Sequence[EntrantSource],
    env: str = "DuelHero-v0",
    *,
    options: Mapping[str, Any] | None = None,
    games: int = DEFAULT_GAMES,
    seed: int = 0,
    obs_type: str = "vector",
) -> dict[str, Any]:
    """Each pair plays `games` duels: half as many songs, once from each side.

    All pairs play the same songs. `obs_type` is for users' own policies: runs and bots keep theirs.
    """
    if isinstance(players, str) or not 2 <= len(players) <= MAX_PLAYERS:
        raise UserError(f"a round robin needs a list of 2 to {MAX_PLAYERS} players")
    if not is_duel_id(env):
        raise UserError(f"duels are played on {' or '.join(DUEL_IDS)}, not {env}")
    if check("games", games, Whole(2, 1_000_000)) % 2:
        raise UserError(f"games must be even, so that each plays both sides alike, not {games}")
    seed = check("seed", seed, Whole(0, 2**63 - 1))
    named = check_duel_options(options or {})
    named = {name: value for name, value in named.items() if value is not None}
    entrants = [Entrant(source, {"obs_type": obs_type}) for source in players]
    names = _distinct([entrant.name for entrant in entrants])
    game_options = (id_presets(env) or {}) | named

    margins = {}
    for one, other in itertools.combinations(range(len(entrants)), 2):
        pair = entrants[one], entrants[other]
        home = _play_leg(pair, game_options, games // 2, seed, leg=0)
        away = _play_leg(pair[::-1], game_options, games // 2, seed, leg=1)
        margins[one, other] = np.stack([home, -away])
        margins[other, one] = -margins[one, other]
    standings = [
        {
            "player": names[one],
            "scripted": entrant.player.is_bot,
            "privileged": entrant.player.privileged,
            **_record(np.vstack([own for pair, own in margins.items() if pair[0] == one])),
        }
        for one, entrant in enumerate(entrants)
    ]
    return {
        "env": env,
        "options": named,
        "games": games,
        "seed": seed,
        "standings": sorted(standings, key=lambda row: row["losses"] - row["wins"]),
        "pairs": [
            {"player": names[one], "rival": names[other], **_record(own)}
            for (one, other), own in margins.items()
            if one < other
        ],
    }


def _distinct(names: Sequence[str]) -> list[str]:
    return [
        f"{name} ({names[:place].count(name) + 1})" if names.count(name) > 1 else name
        for place, name in enumerate(names)
    ]


def _play_leg(
    pair: Sequence[Entrant], options: Mapping[str, Any], songs: int, seed: int, leg: int
) -> np.ndarray:
    """The first player's final lead on each song."""
    count, (first, second) = min(songs, MAX_GAMES), pair
    leads = []
    arena = Arena(count, first.observation_space, [second.observation_space], options)
    with closing(arena):
        own, rival = (
            Seated(entrant, side, derive_seed(seed, Purpose.EVALUATED_POLICY, leg, place))
            for place, (entrant, side) in enumerate([(first, arena), (second, arena.rival)])
        )
        for game in range(count):
            arena.seed(game, derive_seed(seed, Purpose.EVALUATION) + game)
        for _ in range(math.ceil(songs / count)):
            leads.append(_play_round(arena, own, rival))
    return np.concatenate(leads)[:songs]


def _play_round(arena: Arena, own: Seated, rival: Seated) -> np.ndarray:
    """One duel in each game. One that is over is only drawn, until the longest ends."""
    starts, reports = np.ones(arena.count, bool), np.empty(arena.count, REPORT)
    observations = arena.empty_observations()
    arena.begin(starts, observations)
    while not (over := arena.over).all():
        arena.rival_presses[:] = rival.presses(arena.rival_observations[0], starts)
        commands = np.where(over, LOOK, own.presses(observations, starts))
        observations, starts = arena.empty_observations(), np.zeros_like(starts)
        arena.play(commands, reports, observations)
        own.observe_rewards(reports["reward"].copy())
        rival.observe_rewards(arena.rival_reports["reward"].copy())
    return arena.games["score"] - arena.rival.games["score"]


def _record(leads: np.ndarray) -> dict[str, Any]:
    """`leads` has a column for each song."""
    wins, losses = int((leads > 0).sum()), int((leads < 0).sum())
    decided = wins + losses
    rate = wins / decided if decided else None
    return {
        "wins": wins,
        "draws": leads.size - decided,
        "losses": losses,
        "win_rate": rate,
        "interval": None if rate is None else wilson_interval(rate, _independent_games(leads)),
        "mean_lead": float(leads.mean()),
    }


def _independent_games(leads: np.ndarray) -> float:
    """What the decided games are worth, given that those on one song tend to end alike.

    Two players without randomness repeat their game when they swap sides, and it counts once.
    """
    wins, decided = (leads > 0).sum(axis=0), (leads != 0).sum(axis=0)
    total, rate = decided.sum(), wins.sum() / decided.sum()
    if rate in (0, 1):  # nothing shows how alike they are, so assume the worst
        return float(np.count_nonzero(decided))
    variance = ((wins - rate * decided) ** 2).sum() / total**2
    return float(rate * (1 - rate) / max(variance, rate * (1 - rate) / total))


def wilson_interval(rate: float, games: float) -> list[float]:
    """At 95%."""
    pull = Z_95**2 / games
    spread = math.sqrt(pull * rate * (1 - rate) + pull**2 / 4)
    low, high = ((rate + pull / 2 + side * spread) / (1 + pull) for side in (-1, 1))
    return [max(0.0, low), min(1.0, high)]
