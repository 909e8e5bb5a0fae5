"""Random changes to pictures that know nothing of the game: place, colour and texture."""

import torch
from einops import rearrange
from torch import Tensor
from torch.nn import functional

MOST_SHIFT = 0.06  # of the picture's side, each way
MOST_TEXTURE = 40.0  # of the 255 levels, as a standard deviation
TEXTURE_GRAINS = (2, 3, 6)  # in pixels
CHANCE = 0.6  # of each change


def augment(pictures: Tensor) -> Tensor:
    """Time x batch x height x breadth x channel, from 0 to 255.

    One game's pictures all change in the same way, so that a core still sees one scene.
    """
    scenes = rearrange(pictures, "t b h w c -> b t h w c")
    changed = [_recoloured(_textured(_shifted(scene).float())) for scene in scenes]
    return torch.stack(changed, dim=1).clamp_(0, 255)


def _happens() -> bool:
    return bool(torch.rand(()) < CHANCE)


def _shifted(scene: Tensor) -> Tensor:
    """What leaves at one edge comes back at the other."""
    for dim in (1, 2):
        if _happens():
            most = round(MOST_SHIFT * scene.shape[dim])
            scene = scene.roll(int(torch.randint(-most, most + 1, ())), dim)
    return scene


def _textured(scene: Tensor) -> Tensor:
    if not _happens():
        return scene
    _, height, breadth, channels = scene.shape
    grain = TEXTURE_GRAINS[int(torch.randint(len(TEXTURE_GRAINS), ()))]
    noise = torch.randn(1, 1, height // grain + 1, breadth // grain + 1)
    noise = functional.interpolate(noise, size=(height, breadth))[0, 0, ..., None]
    return scene + (noise * torch.rand(channels) * MOST_TEXTURE).to(scene.device)


def _recoloured(scene: Tensor) -> Tensor:
    """Each channel becomes a random blend of all, at a random contrast, which may be reversed."""
    if not _happens():
        return scene
    channels = scene.shape[-1]
    blend = (2 * torch.randn(channels, channels)).softmax(dim=0) * (0.5 + torch.rand(channels) / 2)
    offsets = (1 - blend.sum(dim=0)) * 255 * torch.rand(channels)
    if torch.rand(()) < 0.5:
        blend, offsets = -blend, 255 - offsets
    return functional.linear(scene, blend.T.to(scene.device), offsets.to(scene.device))
