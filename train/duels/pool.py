"""Duels whose rival's side is played by a pool of opponents, who take turns by episode."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from copy import deepcopy
from typing import Any

import numpy as np

from endless_hero.checks import UserError
from endless_hero.duel import spaces
from endless_hero.duel.arena import DUEL_STATE, Arena
from endless_hero.simulation import state
from endless_hero.simulation.columns import as_bytes, of_bytes, require_like
from endless_hero.train.players.entrants import Entrant, EntrantSource, Seated

MAX_OPPONENTS = 64

Opponents = EntrantSource | Sequence[EntrantSource | Entrant]


class PoolArena(Arena):
    """A policy plays a whole batch, so an opponent with any duel in hand is shown them all."""

    def __init__(
        self,
        count: int,
        own_spaces: Mapping[str, Any],
        opponents: Opponents,
        options: Mapping[str, Any],
        *limits: Any,
    ) -> None:
        space = spaces.make_observation_space(own_spaces["obs_type"], own_spaces["obs_size"])
        is_list = isinstance(opponents, Sequence | np.ndarray) and not isinstance(opponents, str)
        sources: Any = opponents if is_list else [opponents]
        if not 0 < len(sources) <= MAX_OPPONENTS:
            raise UserError(f"opponents must name 1 to {MAX_OPPONENTS}, not {len(sources):,}")
        entrants = [
            own if isinstance(own, Entrant) else Entrant(own, own_spaces) for own in sources
        ]
        views = {own.shape: own for own in (entrant.observation_space for entrant in entrants)}
        super().__init__(count, space, list(views.values()), options, *limits)
        self.names = [entrant.name for entrant in entrants]
        self._views = [list(views).index(entrant.observation_space.shape) for entrant in entrants]
        self._opponents = [
            Seated(entrant, self.rival_views[view], turn if entrant.seed is None else entrant.seed)
            for turn, (entrant, view) in enumerate(zip(entrants, self._views, strict=True))
        ]
        # The games that have begun since each opponent last played.
        self._starts = np.ones((len(entrants), self.count), bool)
        self._turns = np.zeros(self.count, np.int64)

    def seed(self, index: int, seed: int) -> None:
        super().seed(index, seed)
        for opponent in self._opponents if index == 0 else ():
            if opponent.follows_env_seed:
                opponent.reseed(seed)

    def play(self, commands: np.ndarray, reports: np.ndarray, observations: np.ndarray) -> None:
        # A step is for every game at once. Anything else only begins some, or draws them.
        playing = np.bincount(self._turns).nonzero()[0].tolist() if commands[0] >= 0 else []
        for turn in playing:
            seen = self.rival_observations[self._views[turn]]
            presses = self._opponents[turn].presses(seen, self._starts[turn].copy())
            np.copyto(self.rival_presses, presses, where=self._turns == turn)
            self._starts[turn] = False
        super().play(commands, reports, observations)
        for turn in playing:
            self._opponents[turn].observe_rewards(self.rival_reports["reward"].copy())
        if self.extras:
            self._starts |= reports["at_edge"] & ~reports["ended"]
            self._take_turns()
            for game, info in self.extras.items():
                info["opponent"] = self.names[self._turns[game]]

    def values_drawn(self, name: str) -> list[Any]:
        return self._turns.tolist() if name == "opponent" else super().values_drawn(name)

    def _take_turns(self) -> None:
        size = len(self._opponents)
        self._turns = (self.streams["seed"] % size + self.streams["episodes"] - 1) % size

    def get_state(self) -> dict[str, np.ndarray]:
        saved = super().get_state() | {"starts": self._starts.copy()}
        pool = [self.names, [opponent.random_state for opponent in self._opponents]]
        saved["pool"] = as_bytes(pool)
        for turn, opponent in enumerate(self._opponents):
            if hasattr(opponent.policy, "get_state"):
                saved |= state.nested(f"opponent.{turn}.", opponent.policy.get_state())
        return state.sealed(saved, DUEL_STATE)

    def set_state(self, saved: Mapping[str, np.ndarray]) -> None:
        saved = state.unsealed(saved, DUEL_STATE, is_duel=True)
        names, random_states = of_bytes(saved["pool"])
        if names != self.names:
            raise UserError(f"the state's opponents are {names}, but the env's are {self.names}")
        duels = self.read_duels(saved)
        starts = require_like("starts", saved["starts"], bool, self._starts.shape)
        self._restore_policies(saved)  # the last thing that can refuse
        self.restore_duels(duels)
        self._starts[:] = starts
        self._take_turns()
        for turn, opponent in enumerate(self._opponents):
            opponent.random_state = random_states[turn]
            if not hasattr(opponent.policy, "set_state"):
                self._starts[turn] = True  # its memory is lost, so it starts afresh in mid-song

    def _restore_policies(self, saved: Mapping[str, np.ndarray]) -> None:
        """Only a policy can tell whether a state fits it, so a refusal is undone afterwards."""
        with ExitStack() as undo:
            for turn, opponent in enumerate(self._opponents):
                policy: Any = opponent.policy
                if not hasattr(policy, "set_state"):
                    continue
                theirs, before = (
                    state.part(f"opponent.{turn}.", saved),
                    deepcopy(policy.get_state()),
                )
                for key in theirs.keys() & before.keys():
                    dtype, shape = np.asarray(before[key]).dtype, np.shape(theirs[key])
                    require_like(f"opponent.{turn}.{key}", theirs[key], dtype, shape)
                undo.callback(policy.set_state, before)
                try:
                    policy.set_state(theirs)
                except (KeyError, ValueError, RuntimeError) as error:
                    raise UserError(
                        f"the state does not fit the opponent {self.names[turn]}: {error}"
                    ) from error
            undo.pop_all()
