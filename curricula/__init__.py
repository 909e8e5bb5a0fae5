"""Curricula: episode results in, reset options out. Nothing here needs torch."""

from endless_hero.curricula.adr import Adr
from endless_hero.curricula.baselines import Linear, Uniform
from endless_hero.curricula.ladder import Ladder
from endless_hero.curricula.plr import LevelReplay
from endless_hero.curricula.scheduler import EpisodeResult, Scheduler
from endless_hero.curricula.success import Learnability, LearningProgress
from endless_hero.curricula.wrappers import CurriculumWrapper, VectorCurriculumWrapper

SCHEDULERS: dict[str, type] = {
    "ladder": Ladder,
    "uniform": Uniform,
    "linear": Linear,
    "adr": Adr,
    "progress": LearningProgress,
    "learnability": Learnability,
    "plr": LevelReplay,
}

__all__ = [
    "SCHEDULERS",
    "Adr",
    "CurriculumWrapper",
    "EpisodeResult",
    "Ladder",
    "Learnability",
    "LearningProgress",
    "LevelReplay",
    "Linear",
    "Scheduler",
    "Uniform",
    "VectorCurriculumWrapper",
]
