"""Encoders, memory cores and heads. Nothing here knows the game."""

from endless_hero.models.core import Core, State
from endless_hero.models.mlp import Mlp
from endless_hero.models.recurrent import Gru, Lstm
from endless_hero.models.transformer import Transformer

CORES: dict[str, type] = {"mlp": Mlp, "gru": Gru, "lstm": Lstm, "transformer": Transformer}

__all__ = ["CORES", "Core", "Gru", "Lstm", "Mlp", "State", "Transformer"]
