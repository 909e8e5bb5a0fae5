"""A Transformer-XL style core: a sliding window of cached keys and values, relative positions."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from endless_hero.checks import Flag, Whole, check
from endless_hero.models.core import State, episode_ages
from endless_hero.models.cores.attention import attend
from endless_hero.models.cores.head_width import head_width
from endless_hero.models.cores.sliding import SPARE_STEPS, slide
from endless_hero.models.native.attention_step import attend_step
from endless_hero.models.native.compiled import array
from endless_hero.models.native.gated_scan import Step
from endless_hero.models.native.products import fixed_linear, fixed_norm

# Adam moves a weight by about the learning rate a step, far too little for a bias that must
# reach several nats to single out a lag. It is stored this many times smaller.
LAG_BIAS_SCALE = 10.0
# In nats. Heads that begin by favouring a few lags each show a learner the past unblurred.
LAG_BIAS_SPREAD = 3.0


class Transformer(nn.Module):
    """Each layer attends to its own step and the `window` before it, with relative positions, so
    it reaches back `layers` x `window` steps. `gating` puts gates in place of residual sums.
    """

    def __init__(
        self, width: int, window: int = 32, layers: int = 2, heads: int = 4, gating: bool = False
    ) -> None:
        super().__init__()
        self.window = check("window", window, Whole(1, 4_096))
        self.heads, self.head_width = heads, head_width(width, heads)
        self.blocks = nn.ModuleList(
            Block(width, window, heads, check("gating", gating, Flag()))
            for _ in range(check("layers", layers, Whole(1, 64)))
        )
        self.norm = nn.LayerNorm(width)

    def initial_state(self, batch: int) -> State:
        """The episode's age, then each layer's keys and values."""
        shape = batch, self.heads, self.window, self.head_width
        caches = (torch.zeros(shape) for _ in range(2 * len(self.blocks)))
        return torch.zeros(batch, dtype=torch.long), *caches

    def fixed_step(self) -> Step | None:
        """Like `slide`, it writes just past the end of the windows that it gave last."""
        if any(isinstance(module, Gate) for module in self.modules()):
            return None
        blocks: Any = self.blocks
        layers, norm = [block.fixed_step() for block in blocks], fixed_norm(self.norm)
        last, tapes, now, window = None, np.empty(0), 0, self.window

        def step(stream: np.ndarray, state: State, starts: np.ndarray) -> tuple[np.ndarray, State]:
            nonlocal last, tapes, now
            if state is not last or now == tapes.shape[-1]:
                shape = len(state) - 1, len(stream), self.heads, self.head_width
                tapes, now = np.empty((*shape, window + 2 * SPARE_STEPS), np.float32), window
                np.stack([part.numpy().swapaxes(2, 3) for part in state[1:]], out=tapes[..., :now])
            ages = state[0].numpy() * ~starts
            for depth, layer in enumerate(layers):
                stream = layer(stream, tapes[2 * depth : 2 * depth + 2], now, ages)
            now += 1
            windows = tapes[..., now - window : now].swapaxes(3, 4)
            last = tuple(map(torch.from_numpy, (ages + 1, *windows)))
            return norm(stream), last

        return step

    def forward(self, inputs: Tensor, state: State, starts: Tensor) -> tuple[Tensor, State]:
        age, *caches = state
        ages = episode_ages(starts, age)
        # A lag above a step's age is an earlier episode.
        lags = torch.arange(self.window, -1, -1, device=inputs.device)
        mask = torch.where(lags <= ages.T[..., None], 0.0, -torch.inf)
        stream, kept = inputs, []
        for block, keys, values in zip(self.blocks, caches[::2], caches[1::2], strict=True):
            stream, keys, values = block(stream, keys, values, mask)
            kept += [keys, values]
        return self.norm(stream), (ages[-1] + 1, *kept)


class Block(nn.Module):
    def __init__(self, width: int, window: int, heads: int, gating: bool) -> None:
        super().__init__()
        self.heads = heads
        self.project = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width, bias=False))
        self.lag_keys = nn.Parameter(torch.zeros(heads, width // heads, window + 1))
        self.lag_bias = nn.Parameter(
            torch.randn(heads, 1, window + 1) * LAG_BIAS_SPREAD / LAG_BIAS_SCALE
        )
        self.merge = nn.Linear(width, width)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width)
        )
        self.add_attention = Gate(width) if gating else torch.add
        self.add_feed_forward = Gate(width) if gating else torch.add

    def _lags(self) -> tuple[Tensor, Tensor]:
        return self.lag_keys.flip(-1), LAG_BIAS_SCALE * self.lag_bias.flip(-1)

    def fixed_step(self) -> Any:
        norms = [fixed_norm(part[0]) for part in (self.project, self.feed_forward)]
        layers: Any = self.project[1], self.merge, self.feed_forward[1], self.feed_forward[3]
        project, merge, hidden, last = (fixed_linear(own.weight, own.bias) for own in layers)
        lags, scratch = tuple(map(array, self._lags())), np.empty_like(array(self.lag_bias)[0, 0])

        def step(stream: np.ndarray, *past: Any) -> np.ndarray:
            projected = project(norms[0](stream))
            attend_step(projected.reshape(len(stream), 3, self.heads, -1), *past, lags, scratch)
            stream = stream + merge(projected[:, : stream.shape[1]].copy())
            return stream + last(np.maximum(hidden(norms[1](stream)), 0))

        return step

    def forward(
        self, stream: Tensor, keys: Tensor, values: Tensor, mask: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        projected = self.project(stream).view(*stream.shape[:2], 3, self.heads, -1)
        queries, new_keys, new_values = projected.permute(2, 1, 3, 0, 4).unbind()  # b h t d
        seen_keys, keys = slide(keys, new_keys, dim=2)
        seen_values, values = slide(values, new_values, dim=2)
        queries = queries * queries.shape[-1] ** -0.5
        attended = attend(queries, seen_keys, seen_values, *self._lags(), mask)
        stream = self.add_attention(stream, self.merge(attended))
        return self.add_feed_forward(stream, self.feed_forward(stream)), keys, values


class Gate(nn.Module):
    """A GRU-like gate in place of a residual sum, as in GTrXL. It starts nearly shut."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.gates = nn.Linear(2 * width, 2 * width)
        self.candidate = nn.Linear(2 * width, width)
        nn.init.constant_(self.gates.bias[width:], -2.0)

    def forward(self, stream: Tensor, update: Tensor) -> Tensor:
        reset, opening = self.gates(torch.cat([stream, update], dim=-1)).sigmoid().chunk(2, dim=-1)
        candidate = self.candidate(torch.cat([reset * stream, update], dim=-1)).tanh()
        return torch.lerp(stream, candidate, opening)
