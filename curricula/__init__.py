"""Curricula: episode results in, reset options out. Nothing here needs torch."""

from endless_hero.curricula.adr import Adr
from endless_hero.curricula.alp_gmm import AlpGmm
from endless_hero.curricula.baselines import Linear, Uniform
from endless_hero.curricula.checking import check_scheduler
from endless_hero.curricula.ladder import Ladder
from endless_hero.curricula.paced import Paced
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
    "paced": Paced,
    "alp-gmm": AlpGmm,
}
"""The built-in schedulers, by the names that the setting `curriculum` takes."""

__all__ = [
    "SCHEDULERS",
    "Adr",
    "AlpGmm",
    "CurriculumWrapper",
    "EpisodeResult",
    "Ladder",
    "Learnability",
    "LearningProgress",
    "LevelReplay",
    "Linear",
    "Paced",
    "Scheduler",
    "Uniform",
    "VectorCurriculumWrapper",
    "check_scheduler",
]
