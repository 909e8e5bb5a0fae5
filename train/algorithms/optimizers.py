"""Adam, and the choice of the weights that Muon takes from it.

Neither is a `torch.optim.Optimizer`: building one imports torch's compiler, which takes seconds.
"""

import re
from collections.abc import Mapping, Sequence
from operator import attrgetter
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim.adam import adam

from endless_hero.checks import Choice, UserError, check

_LAYERS = nn.Linear, nn.RNNBase, nn.RNNCellBase, nn.MultiheadAttention
_LAYERS_MATRICES = re.compile(r"(\w+_proj_)?weight(_(ih|hh|hr)\w*)?")


def declared_for_muon(network: nn.Module) -> list[str]:
    """The weights of linear, recurrent and attention layers, unless a module says otherwise.

    A module's `optimizer_for` maps names of its weights or its layers to "muon" or "adam".
    """
    chosen: dict[Tensor, str] = {}
    for module in reversed(list(network.modules())):  # inner ones first, as outer ones outrank them
        for name, weight in module.named_parameters(recurse=False):
            is_matrix = isinstance(module, _LAYERS) and _LAYERS_MATRICES.fullmatch(name)
            chosen[weight] = "muon" if is_matrix else "adam"
        for name, optimizer in getattr(module, "optimizer_for", {}).items():
            where = f"{type(module).__name__}.optimizer_for[{name!r}]"
            optimizer = check(where, optimizer, Choice(("adam", "muon")))
            try:
                part = attrgetter(name)(module)
            except AttributeError:
                raise UserError(f"{where} names no weight or layer") from None
            weights = part.parameters() if isinstance(part, nn.Module) else [part]
            chosen |= {weight: optimizer for weight in weights if weight is not None}
    named = network.named_parameters()
    return [name for name, weight in named if chosen[weight] == "muon" and weight.ndim > 1]


class Optimizer:
    """Holds some tensors for each weight, and saves them in the layout of torch's optimisers."""

    def __init__(self, weights: Sequence[Tensor]) -> None:
        self.weights = list(weights)
        self._state = [self._first_state(weight) for weight in self.weights]

    def _first_state(self, weight: Tensor) -> dict[str, Tensor]:
        raise NotImplementedError

    def step(self, learning_rate: float) -> None:
        """Move the weights along their gradients. One that has none is left alone."""
        raise NotImplementedError

    def _learning(self) -> list[tuple[Tensor, Tensor, dict[str, Tensor]]]:
        pairs = zip(self.weights, self._state, strict=True)
        return [(weight, weight.grad, own) for weight, own in pairs if weight.grad is not None]

    def state_dict(self) -> dict[str, Any]:
        return {"state": dict(enumerate(self._state))}

    def load_state_dict(self, saved: Mapping[str, Any]) -> None:
        for place, tensors in saved["state"].items():
            for name, tensor in tensors.items():
                self._state[place][name].copy_(tensor)


def _reals(tensor: Tensor) -> Tensor:
    """The fused kernel takes no complex numbers."""
    return torch.view_as_real(tensor.resolve_conj()) if tensor.is_complex() else tensor


class Adam(Optimizer):
    def _first_state(self, weight: Tensor) -> dict[str, Tensor]:
        moments = {name: torch.zeros_like(weight) for name in ("exp_avg", "exp_avg_sq")}
        return {"step": torch.zeros((), device=weight.device), **moments}

    @torch.no_grad()
    def step(self, learning_rate: float) -> None:
        learning = self._learning()
        adam(
            [_reals(weight) for weight, _, _ in learning],
            [_reals(gradient) for _, gradient, _ in learning],
            [_reals(own["exp_avg"]) for _, _, own in learning],
            [_reals(own["exp_avg_sq"]) for _, _, own in learning],
            [],
            [own["step"] for _, _, own in learning],
            fused=True,
            amsgrad=False,
            beta1=0.9,
            beta2=0.999,
            lr=learning_rate,
            weight_decay=0.0,
            eps=1e-5,
            maximize=False,
        )
