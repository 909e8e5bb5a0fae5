"""From a batch of observations to vectors, and back again for the reconstruction loss."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from einops import rearrange
from torch import Tensor, nn
from torch.nn import functional

from endless_hero.models.native.products import Linear, linear
from endless_hero.models.patches import PATCH, PatchProduct, cut_patches

PATCH_CHANNELS = 16


def dense(inputs: int, outputs: int, gain: float = math.sqrt(2)) -> nn.Linear:
    layer = Linear(inputs, outputs)
    nn.init.orthogonal_(layer.weight, gain)
    nn.init.zeros_(layer.bias)
    return layer


class Encoder(nn.Module):
    """Maps a batch of observations, in their stored dtype, to batch x width."""

    def recentre(self, observations: Tensor, weight: float) -> None:
        """Move the mean observation, which is subtracted from each, toward these ones' mean.

        Most of a frame never changes, and left in, it drowns the little that does.
        """

    def make_decoder(self, width: int) -> nn.Module:
        raise NotImplementedError

    def reconstruction_error(self, decoded: Tensor, observations: Tensor) -> Tensor:
        raise NotImplementedError


class VectorEncoder(Encoder):
    def __init__(self, size: int, width: int, scale: float = 1.0) -> None:
        super().__init__()
        self.scale = scale
        self.layer = dense(size, width)
        self.mean = nn.Buffer(torch.zeros(size))

    def recentre(self, observations: Tensor, weight: float) -> None:
        self.mean.lerp_(self._flat(observations).mean(dim=0), weight)

    def _flat(self, observations: Tensor) -> Tensor:
        flat = observations.reshape(len(observations), -1).float()
        return flat if self.scale == 1 else flat * self.scale

    def centred_bias(self) -> Tensor:
        """The layer is linear, so centre its one bias, not the many observations."""
        return torch.addmv(self.layer.bias, self.layer.weight, self.mean, alpha=-1)

    def forward(self, observations: Tensor) -> Tensor:
        return linear(self._flat(observations), self.layer.weight, self.centred_bias()).relu_()

    def make_decoder(self, width: int) -> nn.Module:
        return dense(width, self.layer.in_features, gain=0.1)

    def reconstruction_error(self, decoded: Tensor, observations: Tensor) -> Tensor:
        return functional.mse_loss(decoded, self._flat(observations))


class SymbolEncoder(Encoder):
    """For observations that are one of `count` numbers, counted from `first`."""

    def __init__(self, first: int, count: int, width: int) -> None:
        super().__init__()
        self.first = first
        self.table = nn.Embedding(count, width)

    def forward(self, observations: Tensor) -> Tensor:
        return self.table(observations.long() - self.first)

    def make_decoder(self, width: int) -> nn.Module:
        return dense(width, self.table.num_embeddings, gain=0.1)

    def reconstruction_error(self, decoded: Tensor, observations: Tensor) -> Tensor:
        return functional.cross_entropy(decoded, observations.long() - self.first)


class SymbolsEncoder(VectorEncoder):
    """For several numbers. Each is one of its own `counts`, counted from its own `firsts`."""

    def __init__(self, firsts: Sequence[int], counts: Sequence[int], width: int) -> None:
        super().__init__(sum(counts), width)
        places = torch.tensor([0, *counts[:-1]]).cumsum(dim=0) - torch.tensor(firsts)
        self._places = nn.Buffer(places, persistent=False)

    def _flat(self, observations: Tensor) -> Tensor:
        places = observations.reshape(len(observations), -1).long() + self._places
        return self.mean.new_zeros(len(places), len(self.mean)).scatter_(1, places, 1.0)


class PictureEncoder(Encoder):
    """One convolution over 6x6 patches that do not overlap: cheap enough for a laptop's CPU."""

    def __init__(self, height: int, breadth: int, channels: int, width: int) -> None:
        super().__init__()
        self.grid = math.ceil(height / PATCH), math.ceil(breadth / PATCH)
        self.padding = 0, -breadth % PATCH, 0, -height % PATCH
        self.patches = nn.Conv2d(channels, PATCH_CHANNELS, PATCH, stride=PATCH, bias=False)
        nn.init.orthogonal_(self.patches.weight, math.sqrt(2))
        self.bias = nn.Parameter(torch.zeros(PATCH_CHANNELS, 1, 1))
        self.layer = dense(PATCH_CHANNELS * math.prod(self.grid), width)
        self.mean = nn.Buffer(self._planes(torch.zeros(1, height, breadth, channels)))

    def recentre(self, observations: Tensor, weight: float) -> None:
        mean = observations.sum(dim=0, keepdim=True, dtype=torch.float32) / len(observations)
        self.mean.lerp_(self._planes(mean), weight)

    def _planes(self, frames: Tensor) -> Tensor:
        planes = rearrange(frames, "n h w c -> n c h w")
        if any(self.padding):
            planes = functional.pad(planes, self.padding)
        return planes.float()

    def forward(self, frames: Tensor) -> Tensor:
        # The convolution is linear, so scale its few weights and centre its few outputs, not
        # the many pixels.
        weight = rearrange(self.patches.weight / 255, "out c y x -> (y x c) out").contiguous()
        mean = rearrange(self.mean, "1 c (h y) (w x) -> (h w) (y x c)", y=PATCH, x=PATCH)
        centre = mean @ weight - self.bias.flatten()
        products = PatchProduct.apply(cut_patches(frames).flatten(0, 1), weight)
        return self.layer((products.view(len(frames), -1) - centre.flatten()).relu_()).relu_()

    def make_decoder(self, width: int) -> nn.Module:
        return nn.Sequential(
            dense(width, self.layer.in_features),
            nn.ReLU(),
            nn.Unflatten(1, (PATCH_CHANNELS, *self.grid)),
            nn.ConvTranspose2d(PATCH_CHANNELS, self.patches.in_channels, PATCH, stride=PATCH),
        )

    def reconstruction_error(self, decoded: Tensor, observations: Tensor) -> Tensor:
        return functional.mse_loss(decoded, torch.div(self._planes(observations), 255))


class _ConvolutionalEncoder(Encoder):
    def __init__(self, height: int, breadth: int, channels: int) -> None:
        super().__init__()
        self.shape, self.layers = (height, breadth, channels), nn.Sequential()

    def make_decoder(self, width: int) -> nn.Module:
        return dense(width, math.prod(self.shape), gain=0.1)

    def reconstruction_error(self, decoded: Tensor, observations: Tensor) -> Tensor:
        return functional.mse_loss(decoded, observations.flatten(1) / 255)


class DeepEncoder(_ConvolutionalEncoder):
    """Three convolutions that overlap. It is slow, but knows a thing in any place and colour."""

    def __init__(self, height: int, breadth: int, channels: int, width: int) -> None:
        super().__init__(height, breadth, channels)
        self.edges = nn.Parameter(nn.init.orthogonal_(torch.empty(16, channels, 5, 5), 2**0.5))
        for inputs, maps, stride in (16, 32, 2), (32, 16, 1):
            convolution = nn.Conv2d(inputs, maps, 3, stride, padding=1, bias=False)
            nn.init.orthogonal_(convolution.weight, math.sqrt(2))
            self.layers.extend([convolution, nn.ReLU(inplace=True)])
        self.last = VectorEncoder(self._maps(torch.zeros(1, *self.shape)).numel(), width)

    def _maps(self, frames: Tensor) -> Tensor:
        # Filters that sum to 0 see only contrast, whatever the picture's overall colour.
        edges = (self.edges - self.edges.mean(dim=(2, 3), keepdim=True)) / 64
        planes = rearrange(frames.float(), "n h w c -> n c h w")
        maps = self.layers(functional.conv2d(planes, edges, stride=3).relu_())
        return rearrange(maps, "n c h w -> n (h w c)")

    @torch.no_grad()
    def recentre(self, observations: Tensor, weight: float) -> None:
        self.last.recentre(self._maps(observations), weight)

    def forward(self, frames: Tensor) -> Tensor:
        return self.last(self._maps(frames))


class PaperEncoder(_ConvolutionalEncoder):
    """The Gym Hero paper's: two 4x4 convolutions of stride 2 that halve each side, then a layer."""

    def __init__(self, height: int, breadth: int, channels: int, width: int) -> None:
        super().__init__(height, breadth, channels)
        for maps in (32, 64):
            padding = nn.ZeroPad2d((1, 1 + breadth % 2, 1, 1 + height % 2))
            self.layers.extend([padding, nn.Conv2d(channels, maps, 4, stride=2), nn.ReLU()])
            height, breadth, channels = math.ceil(height / 2), math.ceil(breadth / 2), maps
        self.layers.extend([nn.Flatten(), nn.Linear(channels * height * breadth, width), nn.ReLU()])
        for weight in self.parameters():
            (nn.init.xavier_uniform_ if weight.ndim > 1 else nn.init.zeros_)(weight)

    def forward(self, frames: Tensor) -> Tensor:
        return self.layers(rearrange(frames, "n h w c -> n c h w") / 255)


class PartsEncoder(Encoder):
    """For observations whose parts, of these `shapes`, lie flat and end to end."""

    def __init__(self, encoders: Sequence[Encoder], shapes: Sequence[tuple[int, ...]]) -> None:
        super().__init__()
        self.encoders, self.shapes = nn.ModuleList(encoders), shapes

    def _parts(self, observations: Tensor) -> list[tuple[Any, Tensor]]:
        flats = observations.split([math.prod(shape) for shape in self.shapes], dim=1)
        return [
            (encoder, flat.reshape(-1, *shape))
            for encoder, flat, shape in zip(self.encoders, flats, self.shapes, strict=True)
        ]

    def recentre(self, observations: Tensor, weight: float) -> None:
        for encoder, part in self._parts(observations):
            encoder.recentre(part, weight)

    def forward(self, observations: Tensor) -> Tensor:
        encoded = torch.stack([encoder(part) for encoder, part in self._parts(observations)])
        # Each is brought to one scale, so that a part in large units does not drown the others.
        return functional.layer_norm(encoded, encoded.shape[-1:]).mean(dim=0)

    def make_decoder(self, width: int) -> nn.Module:
        encoders: Any = self.encoders
        return _EachOf(encoder.make_decoder(width) for encoder in encoders)

    def reconstruction_error(self, decoded: Any, observations: Tensor) -> Tensor:
        pairs = zip(self._parts(observations), decoded, strict=True)
        errors = [encoder.reconstruction_error(own, part) for (encoder, part), own in pairs]
        return torch.stack(errors).mean()


class _EachOf(nn.ModuleList):
    def forward(self, features: Tensor) -> list[Tensor]:
        return [module(features) for module in self]
