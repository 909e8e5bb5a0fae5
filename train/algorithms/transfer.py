"""Carrying a trained network's weights over to a new one, which may play another game."""

from collections.abc import Mapping
from typing import NamedTuple

import torch
from torch import Tensor

from endless_hero.checks import UserError

# These follow from the new run's settings, and were never learned.
_NOT_LEARNED = ("epsilon", "atoms", "combinations")
# Either network may lack these. The heads serve only extra losses, so they may also differ.
_EXTRA_HEADS = ("truth.", "decoder.", "lane_critic.")
_EXTRA_INPUTS = ("action_input.", "reward_input.")
_OBSERVATION_WEIGHTS = ("encoder.layer.weight", "encoder.mean")
_ACTION_WEIGHTS = ("policy.", "by_action.", "action_input.weight")


class Transfer(NamedTuple):
    """Weights, and the ways in which the new game's spaces are known to differ from theirs."""

    weights: Mapping[str, Tensor]
    gauges_differ: bool = False
    """One game's observations are the other's, with a duel's gauges at the end."""
    buttons_may_differ: bool = False
    """One game's buttons are the first of the other's, as the lanes come before a duel's attack."""
    discrete: bool = False
    """In both games, an action is one number with a bit for each button."""

    def fitted_to(self, fresh: Mapping[str, Tensor]) -> dict[str, Tensor]:
        """The new network's state, in which it plays as the old one did wherever it can."""
        for name in sorted(self.weights.keys() ^ fresh.keys()):
            if not name.startswith(_NOT_LEARNED + _EXTRA_HEADS + _EXTRA_INPUTS):
                raise UserError(f"only one of the two networks has {name}")
        resizable = (
            _OBSERVATION_WEIGHTS * self.gauges_differ + _ACTION_WEIGHTS * self.buttons_may_differ
        )
        fitted, to_resize = dict(fresh), []
        for name, new in fresh.items():
            old = self.weights.get(name)
            if old is None:
                fitted[name] = torch.zeros_like(new) if name.startswith(_EXTRA_INPUTS) else new
            elif name in _NOT_LEARNED:
                continue
            elif old.shape == new.shape:
                fitted[name] = old
            elif name.startswith(resizable):
                to_resize.append(name)
            elif not name.startswith(_EXTRA_HEADS):
                raise UserError(f"its {name} has shape {tuple(old.shape)}, not {tuple(new.shape)}")
        return fitted | {name: self._resized(name, fresh) for name in to_resize}

    def _resized(self, name: str, fresh: Mapping[str, Tensor]) -> Tensor:
        old, new = self.weights[name], fresh[name].cpu()
        if self.discrete and name.startswith(_ACTION_WEIGHTS):
            # Button i is bit i, so an action takes after the one with the same low bits.
            axis = int(name == "action_input.weight")
            return old.index_select(axis, torch.arange(new.shape[axis]) % old.shape[axis])
        if name.startswith("by_action."):
            # An output for each combination of buttons, of which the last changes fastest.
            before, now = len(self.weights["combinations"]), len(fresh["combinations"])
            return old.unflatten(0, (before, -1))[torch.arange(now) * before // now].flatten(0, 1)
        if name.startswith("policy.layer."):
            # An output for leaving each button, and then one for pressing each.
            return _overlaid(old.unflatten(0, (2, -1)), new.unflatten(0, (2, -1))).flatten(0, 1)
        return _overlaid(old, new if name == "policy.offsets" else torch.zeros_like(new))


def _overlaid(old: Tensor, new: Tensor) -> Tensor:
    """`new`, with `old` in the corner that they share."""
    corner = tuple(map(slice, map(min, old.shape, new.shape)))
    result = new.clone()
    result[corner] = old[corner]
    return result
