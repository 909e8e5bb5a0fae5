"""Curricula: episode results in, reset options out. Nothing here needs torch."""

from endless_hero.curricula.ladder import Ladder
from endless_hero.curricula.scheduler import EpisodeResult, Scheduler

SCHEDULERS: dict[str, type] = {"ladder": Ladder}

__all__ = ["SCHEDULERS", "EpisodeResult", "Ladder", "Scheduler"]
