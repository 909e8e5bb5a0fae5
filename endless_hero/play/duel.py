"""A duel between a person and an agent."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from gymnasium import spaces

from endless_hero.constants import LANE_NAMES
from endless_hero.duel.arena import Arena, Side
from endless_hero.duel.picture import draw_fighter, duel_ending, screen_under_attack
from endless_hero.duel.spaces import make_observation_space
from endless_hero.engine.records import BEGIN, REPORT
from endless_hero.envs.registry import ENV_IDS
from endless_hero.options import DEFAULT_OBS_SIZE
from endless_hero.options.duel import DUEL_MODES
from endless_hero.play.match import Match, Seat
from endless_hero.play.session import Session
from endless_hero.play.setup import Setup
from endless_hero.play.soundtrack import soundtrack_of
from endless_hero.render.canvas import Canvas, Colour
from endless_hero.replay import Replay

DUEL_CONTROLS = (*LANE_NAMES, "attack")
# The attack takes the first of these that no lane has.
ATTACK_BINDINGS = {
    "keys": ("space", "h", "j", "k", "l", "m"),
    "buttons": tuple(f"pad {button}" for button in ("rb", "rt", "lt", "rs", "ls", "lb")),
}


class SeatedAgent(Protocol):
    def presses(self, observations: np.ndarray, starts: np.ndarray) -> np.ndarray: ...

    def observe_rewards(self, rewards: np.ndarray) -> None: ...


class DuelAgent(Protocol):
    label: str
    caption: str  # what kind of player it is
    observation_space: spaces.Box

    def sit(self, side: Side, seed: int) -> SeatedAgent: ...


def offer_duels(session: Session) -> None:
    """Fit the menu and the controls to duels."""
    session.modes, session.lengths, session.control_names = DUEL_MODES, (False,), DUEL_CONTROLS
    for table, names in ATTACK_BINDINGS.items():
        bound = getattr(session.settings, table)
        if "attack" not in bound:
            bound["attack"] = next(name for name in names if name not in bound.values())


class DuelSeat(Seat):
    def __init__(self, side: Side, other: Side, person: Side, label: str, caption: str) -> None:
        super().__init__(side.games, 0, label, caption)
        self._side, self._other, self._person = side, other, person

    @property
    def hides_notes(self) -> bool:
        return True

    @property
    def ending(self) -> tuple[str, Colour]:
        return duel_ending(self.game, self._other.games[0])

    def screen(self) -> Any:
        """A person in the dark must not read the song off the rival's highway."""
        return screen_under_attack(self._side, 0, self._person)

    def decorate(self, canvas: Canvas, keys: Sequence[str]) -> None:
        draw_fighter(canvas, self._side, 0, keys[-1] if keys else "")


class DuelMatch(Match):
    """Each must answer what the other has just done, so the agent plays here, step for step."""

    controls = DUEL_CONTROLS

    def __init__(self, setup: Setup, label: str, agent: DuelAgent) -> None:
        space = make_observation_space("vector", DEFAULT_OBS_SIZE)
        env, options = setup.drawn()
        self._game = f"Duel{env}", options, setup.seed
        self._actions, self._rival_actions = bytearray(), bytearray()
        self._arena = arena = Arena(1, space, [agent.observation_space], ENV_IDS[env] | options)
        self._agent, self._reports = agent.sit(arena.rival, setup.seed), np.empty(1, REPORT)
        arena.seed(0, setup.seed)
        self._play(BEGIN)
        self.seats = [
            DuelSeat(arena, arena.rival, arena, label, "Ten hits in a row earn an attack"),
            DuelSeat(arena.rival, arena, arena, agent.label, agent.caption),
        ]
        self.seats[0].screen()  # whatever it compiles is compiled now, and not in a frame
        self.soundtrack = soundtrack_of(arena, hides_notes=True)

    def step(self, pressed: int) -> None:
        self._actions.append(pressed)
        self._rival_actions.append(self._arena.rival_presses.item())
        self._play(pressed)

    def _play(self, command: int) -> None:
        """Then the agent chooses its next press, so its slow first one falls before the game."""
        arena, starts = self._arena, np.array([command == BEGIN])
        arena.play(np.array([command], np.int64), self._reports, arena.empty_observations())
        if command != BEGIN:
            self._agent.observe_rewards(arena.rival_reports["reward"].copy())
        arena.rival_presses[:] = self._agent.presses(arena.rival_observations[0], starts)

    def replay(self) -> Replay | None:
        if not (self.over or any(self._actions)):
            return None
        own, rival = self.seats
        return Replay(
            *self._game,
            bytes(self._actions),
            own.label,
            by_person=True,
            recorded_score=int(own.game["score"]),
            rival=rival.label,
            rival_actions=bytes(self._rival_actions),
            recorded_rival_score=int(rival.game["score"]),
        )
