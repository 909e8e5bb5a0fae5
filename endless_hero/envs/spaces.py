"""The observation and action spaces, and the check that turns actions into sets of lanes."""

import reprlib
from typing import Any

import numpy as np
from gymnasium import spaces

from endless_hero.checks import Choice, UserError, check
from endless_hero.constants import LANES
from endless_hero.engine.draw.vectors import VECTOR_SIZE
from endless_hero.engine.episodes import pack_strikes
from endless_hero.options import OBS_SIZES, OBS_TYPES

ACTION_TYPES = Choice(("multi_discrete", "multi_binary", "discrete"))
_COUNTS = {3: "three", 4: "four", 5: "five", 6: "six"}
# Spells a set as entries of 0 or 1. After the lanes comes a duel's attack.
_FLAGS = np.arange(2 << LANES)[:, None] >> np.arange(LANES + 1) & 1


def make_vector_space() -> spaces.Box:
    return spaces.Box(-1.0, 1.0, (VECTOR_SIZE,), np.float32)


def make_observation_space(obs_type: str, obs_size: int) -> spaces.Box:
    obs_type, size = check("obs_type", obs_type, OBS_TYPES), check("obs_size", obs_size, OBS_SIZES)
    if obs_type == "vector":
        return make_vector_space()
    return spaces.Box(0, 255, (size, size, 3 if obs_type == "rgb" else 1), np.uint8)


def make_action_space(action_type: str, lanes: int = LANES) -> spaces.Space[Any]:
    action_type = check("action_type", action_type, ACTION_TYPES)
    if action_type == "discrete":
        return spaces.Discrete(1 << lanes)
    return (
        spaces.MultiBinary(lanes)
        if action_type == "multi_binary"
        else spaces.MultiDiscrete([2] * lanes)
    )


class ActionReader:
    """Checks actions from one game's action space, and turns them into sets of lanes."""

    def __init__(self, space: Any) -> None:
        self._discrete = isinstance(space, spaces.Discrete)
        self._lanes = int(space.n).bit_length() - 1 if self._discrete else space.shape[0]
        sets = range(1 << self._lanes)
        actions = actions_of_lanes(np.array(sets), space).tolist()
        self._sets = dict(
            zip(actions if self._discrete else map(tuple, actions), sets, strict=True)
        )
        self._allowed = (
            f"a whole number from 0 to {sets[-1]}"
            if self._discrete
            else f"{_COUNTS[self._lanes]} entries, each 0 or 1"
        )

    def one(self, action: Any) -> int:
        try:
            values = np.asarray(action).tolist()
            return self._sets[values if self._discrete else tuple(values)]
        except (KeyError, TypeError, ValueError):
            raise UserError(
                f"an action must be {self._allowed}, not {reprlib.repr(action)}"
            ) from None

    def batch(self, actions: Any, strikes: np.ndarray) -> None:
        """Write each game's set of lanes into `strikes`."""
        count, discrete = len(strikes), self._discrete
        shape = (count,) if discrete else (count, self._lanes)
        try:
            whole = values = np.asarray(actions)
        except ValueError:
            raise UserError(f"actions must have shape {shape}, but their lengths differ") from None
        kind = values.dtype.kind
        if values.shape != shape or kind not in "biuf":
            raise UserError(
                f"actions must be numbers of shape {shape}, "
                f"not {values.dtype} of shape {values.shape}"
            )
        if kind == "f":  # what is not a small whole number becomes -1, and is refused below
            whole = np.where((values == values.round()) & (abs(values) < 64), values, -1)
        whole, bits = np.ascontiguousarray(whole, np.int64), self._lanes if discrete else 1
        if not pack_strikes(whole[:, None] if discrete else whole, strikes, bits):
            game = np.argwhere(whole >> bits)[0, 0]
            raise UserError(
                f"the action of game {game} must be {self._allowed}, not {values[game]}"
            )


def actions_of_lanes(lanes: np.ndarray, space: Any) -> np.ndarray:
    """Sets of lanes as a batch of actions from one game's action space."""
    if isinstance(space, spaces.Discrete):
        return lanes.astype(space.dtype)
    return _FLAGS[lanes, : space.shape[0]].astype(space.dtype)
