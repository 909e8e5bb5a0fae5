"""The observation and action spaces, and the check that turns actions into sets of lanes."""

import reprlib
from typing import Any

import numpy as np
from gymnasium import spaces

from endless_hero.checks import Choice, UserError, Whole, check
from endless_hero.engine.episodes import pack_strikes
from endless_hero.engine.records import LANE_FLAGS
from endless_hero.engine.vectors import VECTOR_SIZE
from endless_hero.options import LANES, OBS_TYPES

ACTION_TYPES = Choice(("multi_discrete", "multi_binary", "discrete"))
# Below 32 pixels, rows one step apart would share a scanline and a note would not cover its bar.
OBS_SIZES = Whole(32, 1_024)

_BY_FLAGS = {tuple(flags): lanes for lanes, flags in enumerate(LANE_FLAGS.tolist())}
_BY_NUMBER = {lanes: lanes for lanes in range(1 << LANES)}


def make_observation_space(obs_type: str, obs_size: int) -> spaces.Box:
    obs_type, size = check("obs_type", obs_type, OBS_TYPES), check("obs_size", obs_size, OBS_SIZES)
    if obs_type == "vector":
        return spaces.Box(-1.0, 1.0, (VECTOR_SIZE,), np.float32)
    return spaces.Box(0, 255, (size, size, 3 if obs_type == "rgb" else 1), np.uint8)


def make_action_space(action_type: str) -> spaces.Space[Any]:
    action_type = check("action_type", action_type, ACTION_TYPES)
    if action_type == "discrete":
        return spaces.Discrete(1 << LANES)
    return (
        spaces.MultiBinary(LANES)
        if action_type == "multi_binary"
        else spaces.MultiDiscrete([2] * LANES)
    )


def make_ground_truth_space() -> spaces.Box:
    return spaces.Box(0.0, 1.0, (LANES,), np.float32)


def _describe(discrete: bool) -> str:
    return "a whole number from 0 to 31" if discrete else "five entries, each 0 or 1"


def lanes_of_action(action: Any, discrete: bool) -> int:
    try:
        values = np.asarray(action).tolist()
        return _BY_NUMBER[values] if discrete else _BY_FLAGS[tuple(values)]
    except (KeyError, TypeError, ValueError):
        raise UserError(
            f"an action must be {_describe(discrete)}, not {reprlib.repr(action)}"
        ) from None


def read_actions(actions: Any, discrete: bool, strikes: np.ndarray) -> None:
    """Check a batch of actions, and write each game's set of lanes into `strikes`."""
    count = len(strikes)
    shape = (count,) if discrete else (count, LANES)
    try:
        whole = values = np.asarray(actions)
    except ValueError:
        raise UserError(f"actions must have shape {shape}, but their lengths differ") from None
    kind = values.dtype.kind
    if values.shape != shape or kind not in "biuf":
        raise UserError(
            f"actions must be numbers of shape {shape}, not {values.dtype} of shape {values.shape}"
        )
    if kind == "f":  # what is not a small whole number becomes -1, and is refused below
        whole = np.where((values == values.round()) & (abs(values) < 32), values, -1)
    whole = np.ascontiguousarray(whole, np.int64)
    if not pack_strikes(whole[:, None] if discrete else whole, strikes):
        game = np.argwhere(whole >> (LANES if discrete else 1))[0, 0]
        raise UserError(
            f"the action of game {game} must be {_describe(discrete)}, not {values[game]}"
        )


def actions_of_lanes(lanes: np.ndarray, space: spaces.Space[Any]) -> np.ndarray:
    """Sets of lanes as a batch of actions from one game's action space."""
    return (lanes if isinstance(space, spaces.Discrete) else LANE_FLAGS[lanes]).astype(space.dtype)
