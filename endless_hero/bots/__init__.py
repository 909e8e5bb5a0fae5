"""Scripted players. Each is a `Policy`, built from the single, Sync or batched env it plays."""

from endless_hero.bots.duelist import Eager, Patient
from endless_hero.bots.guesser import Guesser
from endless_hero.bots.reader import Reader
from endless_hero.bots.simple import Oracle, Random, Silent

BOTS: dict[str, type] = {
    "oracle": Oracle,
    "reader": Reader,
    "guesser": Guesser,
    "random": Random,
    "silent": Silent,
    "eager": Eager,
    "patient": Patient,
}
"""The bots, by the names that commands take."""

__all__ = ["BOTS", "Eager", "Guesser", "Oracle", "Patient", "Random", "Reader", "Silent"]
