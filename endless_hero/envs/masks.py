"""Choosing some of a batch's games."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from endless_hero.checks import UserError


def check_mask(name: str, mask: Any, count: int) -> np.ndarray:
    flags = np.array(mask)
    if flags.dtype != bool or flags.shape != (count,):
        raise UserError(
            f"{name} must hold {count} bools, one for each game, "
            f"not {flags.dtype} of shape {flags.shape}"
        )
    return flags


def options_by_game(options: Any, mask: Any, count: int) -> dict[int, Any]:
    """The options of each masked game, by its index."""
    games = (
        range(count) if mask is None else np.flatnonzero(check_mask("mask", mask, count)).tolist()
    )
    if not isinstance(options, Sequence | np.ndarray) or isinstance(options, str):
        return dict.fromkeys(games, options)
    if len(options) != count:
        raise UserError(
            f"a list of options must hold {count}, one for each game, not {len(options)}"
        )
    return {index: options[index] for index in games}
