"""A learned filter. Each head is a weighted sum of its own channels over the episode's last steps:

    u[t] = B x[t]
    y[t] = C (sum over lags from 0 to window of taps[head, lag] u[t - lag])

It has no gate and no softmax, so it cannot count, address or choose what to keep. A task that it
solves needs nothing but a fixed delay.
"""

from typing import ClassVar

import torch
from einops import rearrange
from torch import Tensor, nn
from torch.nn import functional

from endless_hero.checks import Whole, check
from endless_hero.models.core import State, episode_ages
from endless_hero.models.cores.sliding import slide
from endless_hero.models.cores.stack import Stack
from endless_hero.models.encoders import dense

# Adam moves every weight by about the learning rate a step, even on noise, and the noise in a
# thousand taps would drown the few that matter. So a tap is unit x sinh(TAP_SCALE x its weight),
# and the unit shrinks past NEAR lags: noise leaves a far tap small, while a steady gradient makes
# it grow exponentially.
TAP_SCALE, NEAR = 10.0, 32
CHUNK = 64  # steps filtered at once, at a cost that grows with their square


class Filter(Stack):
    """Each head is a learned weighted sum of its `channels` over this step and the `window` before
    it. It can hold a fixed delay, but cannot count or choose what to keep.
    """

    def __init__(
        self, width: int, window: int = 32, layers: int = 1, heads: int = 4, channels: int = 8
    ) -> None:
        window = check("window", window, Whole(1, 4_096))
        heads = check("heads", heads, Whole(1, 256))
        channels = check("channels", channels, Whole(1, 256))
        super().__init__(width, layers, lambda: FilterLayer(width, window, heads, channels))


class FilterLayer(nn.Module):
    optimizer_for: ClassVar = {"write": "adam", "read": "adam"}  # too narrow for Muon

    def __init__(self, width: int, window: int, heads: int, channels: int) -> None:
        super().__init__()
        self.window, self.heads, self.channels = window, heads, channels
        self.write = dense(width, heads * channels, gain=1.0)
        # Oldest first.
        self.taps = nn.Parameter(torch.randn(heads, 1, window + 1) * 0.02 / TAP_SCALE)
        units = (NEAR / torch.arange(window, -1, -1)).clamp(max=1) ** 1.5
        self.units = nn.Buffer(units, persistent=False)
        self.read = dense(heads * channels, width, gain=1.0)

    def initial_state(self, batch: int) -> State:
        """The episode's age, and the channels' last values."""
        past = torch.zeros(batch, self.heads, self.channels, self.window)
        return torch.zeros(batch, dtype=torch.long), past

    def forward(self, inputs: Tensor, state: State, starts: Tensor) -> tuple[Tensor, State]:
        age, past = state
        ages = episode_ages(starts, age)
        written = rearrange(self.write(inputs), "t b (h c) -> b h c t", h=self.heads)
        signal, past = slide(past, written, dim=3)
        if len(inputs) == 1:
            sums = self._one_step(signal, ages[0])
        else:
            spans = range(0, len(inputs), CHUNK)
            sums = torch.cat(
                [
                    self._many_steps(
                        signal[..., first : first + self.window + CHUNK], ages[first:][:CHUNK]
                    )
                    for first in spans
                ],
                dim=2,
            )
        return self.read(rearrange(sums, "b h t c -> t b (h c)")), (ages[-1] + 1, past)

    def _taps(self) -> Tensor:
        return self.units * (TAP_SCALE * self.taps).sinh()

    def _one_step(self, signal: Tensor, ages: Tensor) -> Tensor:
        lags = torch.arange(self.window, -1, -1, device=ages.device)
        return (self._taps() * (lags <= rearrange(ages, "b -> b 1 1 1"))) @ signal.mT

    def _many_steps(self, signal: Tensor, ages: Tensor) -> Tensor:
        """The window before these steps is most of the work, and all games share its weights."""
        steps, window = len(ages), self.window
        # Row t is the taps moved t places on: with a window of 2, [a b c 0], [0 a b c].
        padded = functional.pad(self._taps(), (0, steps)).expand(-1, steps, -1)
        band = padded.flatten(1)[:, :-steps].unflatten(1, (steps, window + steps))
        time = torch.arange(-window, steps, device=ages.device)
        began = rearrange(time[window:, None] - ages, "t b -> b 1 t 1")

        before = signal[..., :window] * (time[:window] >= began[:, :, :1])
        from_before = torch.einsum("hts,bhcs->bhtc", band[..., :window], before)
        from_within = (band[..., window:] * (time[window:] >= began)) @ signal[..., window:].mT
        return from_before * (began < 0) + from_within
