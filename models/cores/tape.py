"""Rings of cells, each with a writing and a reading pointer that the input moves.

A pointer is a distribution p over the cells. On each step it stays, advances or goes home:

    p[t] = (1 - reset[t]) ((1 - advance[t]) p[t - 1] + advance[t] shift(p[t - 1])) + reset[t] home
    M[t] = M[t - 1] + rate[t] w[t]^T (v[t] - w[t] M[t - 1])    w is the writer
    y[t] = w[t] M[t], r[t] M[t]                                r is the reader

Home is cell 0. A steady reader's home is a learned weighting of the cells before that, so with
pointers that always advance it is a filter. Pauses make the tape a queue, and resets a list.

A pointer is held as its Fourier transform, where a shift is a product, so its steps are one scan.
"""

import functools
import math
from typing import ClassVar

import torch
from einops import rearrange
from torch import Tensor, nn

from endless_hero.checks import Flag, Whole, check
from endless_hero.models.core import State
from endless_hero.models.cores.scan import scan
from endless_hero.models.cores.stack import Stack
from endless_hero.models.encoders import dense

CHUNK = 32  # steps solved at once, at a cost that grows with their square
HOME_LAGS, TAP_SCALE = 32, 10.0  # the reader's home is stored as the filter's taps are
# Where the gates begin: their gain, and the biases of the first and the last head for advancing,
# resetting and writing. Loose gates learn events sooner, and steady ones learn lags.
LOOSE = 1.0, (-1.0, -1.0), (-2.5, -2.5), (-1.0, -1.0)
STEADY = 0.5, (0.0, 5.0), (-2.5, -5.0), (-1.0, 0.0)
# A gate this near 0 or 1 is taken as just that. Otherwise a pointer would blur in a long episode.
SNAP = 0.1
_CELLS = Whole(2, 16_384)


class Tape(Stack):
    """Each head writes `channels` values to a ring of `cells`, and reads them back. Its pointers
    learn when to advance, pause and return, so it can count events. With `steady` they begin by
    advancing on most steps, which suits a fixed tempo. No weight depends on the ring's size, and
    evaluations use a ring of `eval_cells` if that is given.
    """

    def __init__(
        self,
        width: int,
        cells: int = 64,
        eval_cells: int | None = None,
        layers: int = 1,
        heads: int = 4,
        channels: int = 8,
        steady: bool = False,
    ) -> None:
        cells = check("cells", cells, _CELLS)
        sizes = cells, cells if eval_cells is None else check("eval_cells", eval_cells, _CELLS)
        heads = check("heads", heads, Whole(1, 256))
        channels = check("channels", channels, Whole(1, 256))
        steady = check("steady", steady, Flag())
        super().__init__(width, layers, lambda: TapeLayer(width, sizes, heads, channels, steady))


class TapeLayer(nn.Module):
    optimizer_for: ClassVar = {"gates": "adam", "values": "adam"}  # too narrow for Muon

    def __init__(
        self, width: int, sizes: tuple[int, int], heads: int, channels: int, steady: bool
    ) -> None:
        super().__init__()
        self.sizes, self.heads, self.channels = sizes, heads, channels
        gain, advancing, resetting, writing = STEADY if steady else LOOSE
        self.gates = dense(width, 5 * heads, gain=gain)
        biases = advancing, advancing, resetting, resetting, writing
        self.gates.bias.detach()[:] = torch.cat([torch.linspace(*own, heads) for own in biases])
        self.values = dense(width, heads * channels, gain=1.0)
        taps = torch.randn(heads, 1, HOME_LAGS + 1) * 0.02  # in three dimensions, not for Muon
        taps[..., 0] = 0.5
        self.taps = nn.Parameter(taps / TAP_SCALE) if steady else None
        read = 2 * heads * channels
        self.merge = nn.Sequential(nn.LayerNorm(read), dense(read, width, gain=1.0))

    def initial_state(self, batch: int) -> State:
        """The two pointers of each head, and its ring."""
        waves = math.ceil(self.sizes[0 if self.training else 1] / 2)
        pointers = torch.zeros(batch, 2, self.heads, 2 * waves)
        return pointers, torch.zeros(batch, self.heads, 2 * waves, self.channels)

    def forward(self, inputs: Tensor, state: State, starts: Tensor) -> tuple[Tensor, State]:
        last_pointers, rings = state
        gates = rearrange(_snapped(self.gates(inputs)), "t b (gate h) -> t b gate h 1", gate=5)
        advances, resets, rates = gates.split([2, 2, 1], dim=2)
        pointers = self._move(last_pointers, advances, resets, starts)
        # At this scale, a pointer that is sure of its cell has length 1.
        places = rearrange(pointers, "t b p h n -> b h p t n") * (2 / rings.shape[2]) ** 0.5
        values = rearrange(self.values(inputs), "t b (h c) -> b h t c", h=self.heads)
        rates = rearrange(rates, "t b 1 h 1 -> b h t 1")
        advance, read = _one_step if len(inputs) == 1 else _many_steps, []
        for chunk in zip(
            places.split(CHUNK, dim=3),
            values.split(CHUNK, dim=2),
            rates.split(CHUNK, dim=2),
            starts.split(CHUNK),
            strict=True,
        ):
            own, rings = advance(rings, *chunk)
            read.append(rearrange(own, "b h p t c -> t b (h p c)"))
        return self.merge(torch.cat(read)), (pointers[-1], rings)

    def _move(self, first: Tensor, advances: Tensor, resets: Tensor, starts: Tensor) -> Tensor:
        cells = _cells_from_next_back(first.shape[-1], first.device, first.dtype)
        following, zeroth, behind = cells[0], cells[1], cells[1:]
        homes = zeroth
        if self.taps is not None:
            readers = (TAP_SCALE * self.taps[:, 0]).sinh() @ behind
            homes = torch.stack([zeroth.expand_as(readers), readers])
        resets = resets.masked_fill(starts[..., None, None, None], 1.0)
        chances = (1 - resets) * torch.cat([1 - advances, advances], dim=-1)
        moves = chances @ torch.stack([zeroth, following])
        moved = scan(_complex(moves), _complex(resets * homes), _complex(first), starts)
        return torch.view_as_real(moved).flatten(-2)


def _snapped(logits: Tensor) -> Tensor:
    """A sigmoid that reaches 0 and 1, with the plain one's gradient so that it can leave them."""
    soft = logits.sigmoid()
    return (soft.detach() * (1 + 2 * SNAP) - SNAP).clamp(0, 1) + (soft - soft.detach())


@functools.cache
def _cells_from_next_back(size: int, device: torch.device, dtype: torch.dtype) -> Tensor:
    """The transforms of cells 1, 0, -1 and so on, as pairs of real numbers.

    The waves have half-whole frequencies, so that none is constant and all have one length.
    """
    with torch.inference_mode(False):
        cells = torch.arange(1, -HOME_LAGS - 1, -1, device=device, dtype=dtype)
        angles = cells[:, None] * torch.arange(1, size, 2, device=device) * (math.pi / size)
        return torch.stack([angles.cos(), angles.sin()], dim=-1).flatten(1)


def _complex(pairs: Tensor) -> Tensor:
    return torch.view_as_complex(pairs.contiguous().unflatten(-1, (-1, 2)))


def _one_step(
    rings: Tensor, places: Tensor, values: Tensor, rates: Tensor, starts: Tensor
) -> tuple[Tensor, Tensor]:
    writers = places[:, :, 0]
    rings = rings * rearrange(~starts, "1 b -> b 1 1 1")
    rings = torch.addcmul(rings, writers.mT, rates * (values - writers @ rings))
    return (places[:, :, :, 0] @ rings)[:, :, :, None], rings


def _many_steps(
    rings: Tensor, places: Tensor, values: Tensor, rates: Tensor, starts: Tensor
) -> tuple[Tensor, Tensor]:
    """Each step's change depends linearly on the earlier ones, which is a triangular system."""
    episodes = rearrange(starts.cumsum(dim=0), "t b -> b 1 t 1")
    reaches, is_first = (episodes == episodes.mT).tril(), episodes == 0
    writers, both, steps = places[:, :, 0], places.flatten(2, 3), (2, len(starts))
    overlaps = (both @ writers.mT).unflatten(2, steps) * reaches[:, :, None]
    held = (both @ rings).unflatten(2, steps) * is_first[:, :, None]
    changes = torch.linalg.solve_triangular(
        rates * overlaps[:, :, 0],
        rates * (values - held[:, :, 0]),
        upper=False,
        unitriangular=True,
    )
    read = held + (overlaps.flatten(2, 3) @ changes).unflatten(2, steps)
    return read, rings * is_first[:, :, -1:] + writers.mT @ (changes * reaches[:, :, -1:].mT)
