"""No fixed lag: copying what was shown a fixed time ago is little better than guessing."""

import math
from typing import Any, NamedTuple

import numpy as np

from endless_hero.checks import UserError, Whole, check
from endless_hero.constants import LANES
from endless_hero.engine.draw.vectors import BAR_PLANES, NOTE, SLOTS, TOP_SLOT
from endless_hero.engine.records import PLAIN_BAR
from endless_hero.proofs.trials import Proof, make_games, moments, options_of

NEAR_THE_FLOOR = 0.25  # of the way from guessing to flawless
MOST_ROWS = 3_000  # that choose a predictor, and as many again that score it


class FixedLag(NamedTuple):
    """The best predictor. Shares are of the hidden rows, told exactly."""

    lag: int  # steps back from the observation before the row is due
    slot: int  # it copies the nearest row from this slot to a row's time above it
    share: float
    guessing: float  # the share of the best one that does not look back

    @property
    def advantage(self) -> float:
        return (self.share - self.guessing) / (1 - self.guessing) if self.guessing < 1 else 0.0


def no_fixed_lag(env_id: str, **options: Any) -> Proof:
    """Copying the row that was shown a fixed time ago does little better than guessing."""
    best = best_fixed_lag(env_id, **options)
    found = f"a lag of {best.lag} steps tells {best.share:.0%} of hidden rows"
    return Proof(best.advantage < NEAR_THE_FLOOR, f"{found}, and guessing {best.guessing:.0%}")


def best_fixed_lag(env_id: str, episodes: int = 1_024, **options: Any) -> FixedLag:
    """Try every lag and place on half the episodes of flawless play, and score on the others."""
    game, episodes = options_of(env_id, options), check("episodes", episodes, Whole(2, 65_536))
    envs = make_games(env_id, episodes, "vector", options)
    next_slot = math.ceil(TOP_SLOT / game.highway_steps)
    screens, hidden = [], []
    for now in moments(envs, lambda _, due: due):
        cells = (now.observations[:, : LANES * SLOTS] == NOTE).reshape(-1, LANES, SLOTS)
        notes = np.einsum("gls,l->gs", cells.view(np.uint8), 1 << np.arange(LANES, dtype=np.uint8))
        is_plain = now.observations[:, (BAR_PLANES + PLAIN_BAR) * SLOTS + next_slot] > 0
        screens.append(notes)
        hidden.append(now.due * (now.playing & ~(is_plain & (notes[:, next_slot] == now.due))))
    times, games = np.nonzero(hidden)
    if len(set(games % 2)) < 2:
        raise UserError(f"{env_id} asked for too few hidden rows to look for a lag")
    answers = np.array(hidden)[times, games]
    usual = np.bincount(answers).argmax()
    copies = _nearest_rows(np.array(screens), game.row_steps * TOP_SLOT / game.highway_steps)
    copies[copies == 0] = usual

    rng = np.random.default_rng(0)
    choosing, scoring = (
        rng.permutation(np.flatnonzero(games % 2 == half))[:MOST_ROWS] for half in (0, 1)
    )

    def shares(rows: np.ndarray, lag: int) -> np.ndarray:
        then = times[rows] - lag
        told = np.where(then[:, None] < 0, usual, copies[np.maximum(0, then), games[rows]])
        return (told == answers[rows, None]).mean(axis=0)

    table = np.array([shares(choosing, lag) for lag in range(times.max() + 1)])
    lag, slot = map(int, np.unravel_index(table.argmax(), table.shape))
    guessing = max(shares(scoring, 0)[table[0].argmax()], (answers[scoring] == usual).mean())
    return FixedLag(lag, slot, float(shares(scoring, lag)[slot]), float(guessing))


def _nearest_rows(screens: np.ndarray, reach: float) -> np.ndarray:
    """For each slot, the notes of the nearest row in so many slots from there up."""
    nearest = screens.copy()
    for rise in range(1, min(SLOTS, math.ceil(reach))):
        lower = nearest[..., :-rise]
        lower += screens[..., rise:] * (lower == 0)
    return nearest
