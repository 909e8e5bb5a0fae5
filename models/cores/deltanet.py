"""The gated delta rule of Yang et al. (2024). Each head's matrix S maps keys to values:

    u[t] = rate[t] (v[t] - keep[t] k[t] S[t - 1])    the error in what the key recalls
    S[t] = keep[t] S[t - 1] + k[t]^T u[t]
    y[t] = q[t] S[t]

Keys have length 1 and the rate lies between 0 and 2. A step's eigenvalue along its key,
keep (1 - rate), can therefore be negative, which parity needs (Grazzi et al., 2024). Queries,
keys, values and gates read this step's input and the last one's, so a value can follow its key.
"""

from typing import ClassVar

import torch
from einops import rearrange
from torch import Tensor, nn

from endless_hero.models.core import State
from endless_hero.models.cores.gates import keep_biases
from endless_hero.models.cores.head_width import head_width
from endless_hero.models.cores.scan import scan
from endless_hero.models.cores.stack import Stack
from endless_hero.models.encoders import dense

CHUNK = 32  # steps solved at once, at a cost that grows with their square


class DeltaNet(Stack):
    """Each head stores values under keys, and can replace or negate what a key holds. Heads
    begin by forgetting over 2 to `horizon` steps.
    """

    def __init__(self, width: int, layers: int = 1, heads: int = 4, horizon: int = 16) -> None:
        super().__init__(width, layers, lambda: DeltaLayer(width, heads, horizon))


class DeltaLayer(nn.Module):
    optimizer_for: ClassVar = {"gates": "adam"}  # too narrow for Muon

    def __init__(self, width: int, heads: int, horizon: int) -> None:
        super().__init__()
        self.width, self.heads, self.head_width = width, heads, head_width(width, heads)
        self.project = dense(2 * width, 3 * width, gain=1.0)
        self.gates = dense(2 * width, 2 * heads, gain=0.5)
        self.gates.bias.detach()[:heads] = keep_biases(heads, horizon)
        self.merge = nn.Sequential(nn.LayerNorm(width), dense(width, width, gain=1.0))

    def initial_state(self, batch: int) -> State:
        """The last input, and each head's matrix."""
        matrices = torch.zeros(batch, self.heads, self.head_width, self.head_width)
        return torch.zeros(batch, self.width), matrices

    def forward(self, inputs: Tensor, state: State, starts: Tensor) -> tuple[Tensor, State]:
        last_input, memory = state
        before = torch.cat([last_input[None], inputs[:-1]]) * ~starts[..., None]
        pairs = torch.cat([inputs, before], dim=-1)
        queries, keys, values = rearrange(
            self.project(pairs), "t b (part h d) -> part t b h d", part=3, h=self.heads
        )
        keeps, half_rates = rearrange(
            self.gates(pairs).sigmoid(), "t b (part h) -> part t b h 1", part=2
        )
        steps = _unit(queries), _unit(keys), values, keeps, 2 * half_rates, starts
        advance, recalled = _one_step if len(inputs) == 1 else _many_steps, []
        for chunk in zip(*(part.split(CHUNK) for part in steps), strict=True):
            own, memory = advance(memory, *chunk)
            recalled.append(rearrange(own, "b h t d -> t b (h d)"))
        return self.merge(torch.cat(recalled)), (inputs[-1], memory)


def _unit(vectors: Tensor) -> Tensor:
    return vectors * (vectors.square().sum(dim=-1, keepdim=True) + 1e-6).rsqrt()


def _by_head(*parts: Tensor) -> list[Tensor]:
    return [rearrange(part, "t b h d -> b h t d").contiguous() for part in parts]


def _one_step(memory: Tensor, *step: Tensor) -> tuple[Tensor, Tensor]:
    *parts, starts = step
    query, key, value, keep, rate = _by_head(*parts)
    memory = memory * (keep * rearrange(~starts, "1 b -> b 1 1 1"))
    memory = torch.addcmul(memory, key.mT, rate * (value - key @ memory))
    return query @ memory, memory


def _many_steps(memory: Tensor, *steps: Tensor) -> tuple[Tensor, Tensor]:
    """With left[t, s] the share of step s that is left at step t, and S the matrix before:

    S[t] = left[t, -1] S + sum over s <= t of left[t, s] k[s]^T u[s]

    Each u then depends linearly on the earlier ones, which is a triangular system.
    """
    queries, keys, values, keeps, rates, starts = steps
    time, batch, heads, _ = keeps.shape
    impulses = torch.eye(time + 1, dtype=keeps.dtype, device=keeps.device)
    impulses = impulses[:, None, None].expand(-1, batch, heads, -1)
    shares = scan(keeps, impulses[1:], impulses[0], starts)
    left_of_memory, left = _by_head(*shares.split([1, time], dim=-1))
    queries, keys, values, rates = _by_head(queries, keys, values, rates)

    errors = torch.linalg.solve_triangular(
        (rates * keys) @ keys.mT * left,
        rates * (values - left_of_memory * (keys @ memory)),
        upper=False,
        unitriangular=True,
    )
    recalled = left_of_memory * (queries @ memory) + (queries @ keys.mT * left) @ errors
    return recalled, left_of_memory[:, :, -1:] * memory + (keys.mT * left[:, :, -1:]) @ errors
