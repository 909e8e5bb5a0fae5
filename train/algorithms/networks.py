"""Fitting a network to an env's spaces."""

import math
from typing import Any

import numpy as np
import torch
from gymnasium import spaces

from endless_hero.checks import UserError
from endless_hero.models.agent import Agent
from endless_hero.models.encoders import (
    DeepEncoder,
    Encoder,
    PaperEncoder,
    PartsEncoder,
    PictureEncoder,
    SymbolEncoder,
    SymbolsEncoder,
    VectorEncoder,
)
from endless_hero.models.q_network import QNetwork
from endless_hero.train.algorithms.spaces import ObservationCoder
from endless_hero.train.games import Games
from endless_hero.train.settings import TrainConfig

AnyAgent = Agent | QNetwork
_PICTURE_ENCODERS = {"patches": PictureEncoder, "deep": DeepEncoder, "paper": PaperEncoder}


def is_picture(space: Any) -> bool:
    shape = list(space.shape or ())
    return space.dtype == np.uint8 and len(shape) == 3 and shape[2] <= 4 and min(shape[:2]) >= 24


def make_encoder(space: spaces.Space[Any], width: int, kind: str = "patches") -> Encoder:
    parts = [part.space for part in ObservationCoder(space).parts]
    encoders = [_encoder_of_part(part, width, kind) for part in parts]
    if len(parts) == 1:
        return encoders[0]
    return PartsEncoder(encoders, [part.shape for part in parts])


def _encoder_of_part(space: Any, width: int, kind: str) -> Encoder:
    if isinstance(space, spaces.Discrete):
        return SymbolEncoder(int(space.start), int(space.n), width)
    if isinstance(space, spaces.MultiDiscrete):
        return SymbolsEncoder(space.start.ravel().tolist(), space.nvec.ravel().tolist(), width)
    if is_picture(space):
        return _PICTURE_ENCODERS[kind](space.shape[0], space.shape[1], space.shape[2], width)
    is_bytes = space.dtype == np.uint8
    return VectorEncoder(
        math.prod(space.shape), width, 1 / max(1, int(space.high.max())) if is_bytes else 1
    )


def truth_size(config: TrainConfig, games: Games) -> int:
    if not config.ground_truth_weight:
        return 0
    if games.ground_truth_space is None:
        raise UserError(
            f"ground_truth_weight needs a ground_truth_space, and {config.env} has none"
        )
    return math.prod(games.ground_truth_space.shape)


def load_weights(agent: AnyAgent, weights: dict[str, torch.Tensor], games: Games) -> None:
    try:
        agent.load_state_dict(weights)
    except RuntimeError:
        raise UserError(
            f"the checkpoint was trained on other spaces than {games.envs.single_observation_space}"
            f" and {games.envs.single_action_space}, or its core has changed since"
        ) from None
