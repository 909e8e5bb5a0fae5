"""A batch of duels: two batches of the engine's games, which play the same songs in step."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces as gym_spaces

from endless_hero.duel import rules, spaces
from endless_hero.engine.records import REPORT, put_defaults
from endless_hero.options.duel import base_options, check_duel_options
from endless_hero.simulation import state
from endless_hero.simulation.batch import Batch, Painter
from endless_hero.simulation.columns import Columns, columns_of, fill, require_like
from endless_hero.simulation.episode_plans import EpisodePlan
from endless_hero.storage.formats import Document, Format

FINAL_EXTRAS = ("outcome", "rival_score", "attacks", "rival_attacks")  # in a duel's last info

Duels = tuple[state.Snapshot, state.Snapshot, np.ndarray]  # each side's games, and the fighters


def _name_the_fighters_fields(saved: Document) -> Document:
    """From format 1, which held them as bare numbers."""
    fields = [
        "charge",
        "attacks",
        "dark_from",
        "dark_until",
        "unseen_from",
        "unseen_until",
        "hits",
        "wrong",
        "score",
    ]
    shape = 2, len(fields) * np.size(saved["own.plan"])
    numbers = require_like("fighters", saved.pop("fighters"), np.int64, shape)
    by_field = enumerate(fields)
    return saved | {f"fighters.{name}": numbers[:, at :: len(fields)] for at, name in by_field}


DUEL_STATE = Format(_name_the_fighters_fields)  # each side's part has a version of its own


def _fighters(shape: Any, columns: Mapping[str, np.ndarray]) -> np.ndarray:
    return fill(put_defaults(np.zeros(shape, rules.FIGHTER), rules.Fighter), "fighters", columns)


class Side(Batch):
    """One player's games. Its observations go dark under attack, and have room for gauges."""

    _has_own_kernel = False

    def __init__(
        self, count: int, space: gym_spaces.Box, options: Mapping[str, Any], *limits: Any
    ) -> None:
        super().__init__(count, space, base_options(options), *limits)
        self.fighters = np.zeros(self.count, rules.FIGHTER)

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        super().__setstate__(attributes)
        self.fighters = _fighters(self.count, columns_of(self.fighters, "fighters"))

    def make_plan(self, options: Any) -> EpisodePlan:
        return super().make_plan(check_duel_options(options))

    def _painter(self, games: slice) -> Painter:
        paint, shape = super()._painter(games), spaces.solo_space(self.space).shape
        solo = np.empty((games.stop - games.start, *shape), self.space.dtype)

        def paint_under_attack(observations: np.ndarray, screens: np.ndarray) -> None:
            rules.darken_screens(screens, self.fighters[games], self.games[games])
            paint(solo, screens)
            observations[:, : shape[0]] = solo

        return paint_under_attack


class Arena(Side):
    """The first player's side, which takes its rival's along.

    The rival's games are played once for each kind of observation that is wanted of them. Before
    `play`, fill `rival_presses`; after it, read the other `rival_` attributes.
    """

    def __init__(
        self,
        count: int,
        space: gym_spaces.Box,
        rival_spaces: Sequence[gym_spaces.Box],
        options: Mapping[str, Any],
        *limits: Any,
    ) -> None:
        self.rival_views = [Side(count, own, options, *limits) for own in rival_spaces]
        self.rival = self.rival_views[0]
        super().__init__(count, space, options, *limits)
        self.rival_presses = np.zeros(self.count, np.int64)
        self.rival_reports = np.zeros(self.count, REPORT)
        self.rival_observations: list[np.ndarray] = []
        self.rival_extras: dict[int, dict[str, Any]] = {}
        self._gauges = np.zeros((self.count, len(rules.GAUGES)), np.float32)

    def set_plan(self, plan: EpisodePlan, indices: Sequence[int]) -> None:
        super().set_plan(plan, indices)
        for side in self.rival_views:
            side.set_plan(plan, indices)

    def seed(self, index: int, seed: int) -> None:
        super().seed(index, seed)
        for side in self.rival_views:
            side.seed(index, seed)

    def close(self) -> None:
        super().close()
        for side in self.rival_views:
            side.close()

    def play(self, commands: np.ndarray, reports: np.ndarray, observations: np.ndarray) -> None:
        """A command is BEGIN, LOOK, or a set of lanes, which may have `ATTACK` in it."""
        rival, steps = self.rival, commands >= 0
        rival_commands = np.where(steps, self.rival_presses, commands)
        rules.launch_attacks(commands, self.fighters, rival.fighters, rival.games)
        rules.launch_attacks(rival_commands, rival.fighters, self.fighters, self.games)

        # The engine ignores all but the live lanes, and so the attack.
        super().play(commands, reports, observations)
        self.rival_reports = np.empty(self.count, REPORT)
        self.rival_observations = [view.empty_observations() for view in self.rival_views]
        for view, seen in zip(self.rival_views, self.rival_observations, strict=True):
            view.fighters, view.begun = rival.fighters, True
            view.play(rival_commands, self.rival_reports, seen)
        rules.settle(
            self.fighters, self.games, reports, rival.fighters, rival.games, self.rival_reports
        )

        self._show_gauges([observations], self, rival)
        self._show_gauges(self.rival_observations, rival, self)
        edges = reports["at_edge"].nonzero()[0].tolist()
        self.extras = {game: self._edge_info(game, self, rival) for game in edges}
        self.rival_extras = {game: self._edge_info(game, rival, self) for game in edges}

    def _show_gauges(self, views: Sequence[np.ndarray], own: Side, other: Side) -> None:
        rules.read_gauges(self._gauges, own.fighters, own.games, other.fighters, other.games)
        for observations in views:
            spaces.show_gauges(observations, self._gauges)

    def _edge_info(self, game: int, own: Side, other: Side) -> dict[str, Any]:
        info = dict(own.drawn.get(game, ()))
        if own.games["time"][game]:
            score, rival_score = (side.games["score"].item(game) for side in (own, other))
            info["outcome"] = (score > rival_score) - (score < rival_score)
            info["rival_score"] = rival_score
            info["attacks"] = own.fighters["attacks"].item(game)
            info["rival_attacks"] = other.fighters["attacks"].item(game)
        return info

    def get_state(self) -> Columns:
        return (
            state.nested("own.", super().get_state())
            | state.nested("rival.", self.rival.get_state())
            | columns_of(np.stack([self.fighters, self.rival.fighters]), "fighters")
        )

    def read_duels(self, saved: Mapping[str, np.ndarray]) -> Duels:
        """Check a state that the caller has unsealed, and change nothing."""
        own, rival = (self.read_state(state.part(side, saved)) for side in ("own.", "rival."))
        return own, rival, _fighters((2, self.count), saved)

    def restore_duels(self, duels: Duels) -> None:
        own, rival, (self.fighters[:], self.rival.fighters[:]) = duels
        self.restore(own)
        for view in self.rival_views:
            view.restore(rival)
