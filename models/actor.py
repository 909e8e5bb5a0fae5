"""An agent's single steps on the CPU, for as long as its weights stay as they are.

A small network's step is mostly Python. Here its matrices are laid out once, and few calls remain.
"""

import functools
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from endless_hero.models.agent import Agent, Inputs, Outputs
from endless_hero.models.core import State
from endless_hero.models.cores.gru import Gru
from endless_hero.models.cores.lstm import Lstm
from endless_hero.models.cores.transformer import Transformer
from endless_hero.models.encoders import VectorEncoder
from endless_hero.models.heads import Choices, LaneCritic, PolicyHead
from endless_hero.models.native.compiled import array, suits_kernels
from endless_hero.models.native.products import Linear, fixed_linear, fixed_norm
from endless_hero.models.native.tiles import COLUMNS


@contextmanager
def frozen(agent: nn.Module) -> Iterator[None]:
    """Within it the agent's weights must not change, and its steps without gradients are faster."""
    if not isinstance(agent, Agent) or not _is_as_built(agent):
        yield
        return
    actor = functools.cache(lambda: Actor(agent))  # built only if there is a step
    outer, agent.actor = agent.actor, lambda inputs, state: actor()(inputs, state)
    try:
        yield
    finally:
        agent.actor = outer


def _is_as_built(agent: Agent) -> bool:
    """A layer that a user has replaced or hooked must be called."""
    kinds = [type(own) for own in (agent.norm, agent.trunk, agent.policy, agent.value)]
    return (
        kinds == [nn.LayerNorm, Linear, PolicyHead, Linear]
        and type(agent.lane_critic) in (LaneCritic, type(None))
        and not any(own._forward_hooks or own._forward_pre_hooks for own in agent.modules())
        and suits_kernels(agent.value.weight)
    )


class Actor:
    """Gives what `Agent.forward` gives. It calls any encoder or core that it does not know."""

    def __init__(self, agent: Any) -> None:
        self._agent, encoder, core = agent, agent.encoder, agent.core
        self._encode = None
        if type(encoder) is VectorEncoder and encoder.scale == 1:
            self._encode = fixed_linear(encoder.layer.weight, encoder.centred_bias())
        self._reads_last_step = bool(agent.action_input or agent.reward_input)
        self._norm = fixed_norm(agent.norm)
        self._remember = core.fixed_step() if type(core) in (Gru, Lstm, Transformer) else None
        self._trunk = fixed_linear(agent.trunk.weight, agent.trunk.bias)

        heads = [agent.policy.layer, agent.value]
        heads += [agent.lane_critic.layer] if agent.lane_critic else []
        weights = torch.cat([head.weight for head in heads])
        biases = torch.cat([head.bias for head in heads])
        self._offsets, self._rows = agent.policy.offsets, len(biases)
        biases[: self._offsets.numel()] += self._offsets.flatten()
        spare = 0, -self._rows % COLUMNS
        self._heads = fixed_linear(pad(weights, (0, 0, *spare)), pad(biases, spare))

    def __call__(self, inputs: Inputs, state: State) -> Outputs:
        agent, shape = self._agent, inputs.starts.shape
        if self._encode:
            rows = self._encode(inputs.observations.float().numpy().reshape(shape[1], -1))
            np.maximum(rows, 0, out=rows)
        else:
            rows = agent.encoder(inputs.observations[0]).numpy()
        if self._reads_last_step:
            rows = agent.with_last_step(torch.from_numpy(rows), inputs).numpy()[0]
        rows = self._norm(rows)
        if self._remember:
            remembered, state = self._remember(rows, state, inputs.starts.numpy()[0])
        else:
            outputs, state = agent.core(torch.from_numpy(rows[None]), state, inputs.starts)
            remembered = array(outputs.float())[0]
        rows = self._trunk(np.concatenate([rows, remembered], axis=1))
        np.maximum(rows, 0, out=rows)
        return Outputs(*self._decide(rows, shape), torch.from_numpy(rows[None]), state)

    def _decide(self, features: np.ndarray, shape: torch.Size) -> tuple[Choices, Tensor]:
        table = self._heads(features).T[: self._rows].copy()
        (most, entries), count = self._offsets.shape, self._offsets.numel()
        choices = Choices(torch.from_numpy(table[:count].reshape(most, entries, -1)), shape)
        if len(gains := table[count + 1 :]):
            gains *= np.exp(choices.log_chances.numpy()[1:]).reshape(gains.shape)
        return choices, torch.from_numpy(table[count:].sum(axis=0, keepdims=True))
