"""The registries of built-in parts. Those that need torch or numba load on demand."""

import functools
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from endless_hero.curricula import SCHEDULERS

if TYPE_CHECKING:
    from endless_hero.train.algorithms.learner import Learner

AGENTS_FOLDER = Path(__file__).parent.parent / "shipped_agents"


def learners() -> Mapping[str, type["Learner"]]:
    from endless_hero.train.algorithms import LEARNERS

    return LEARNERS


def cores() -> Mapping[str, type]:
    from endless_hero.models import CORES

    return CORES


def bots() -> Mapping[str, type]:
    from endless_hero.bots import BOTS

    return BOTS


@functools.cache
def agents() -> Mapping[str, Path]:
    """The folders of the trained agents that come with the package."""
    return {card.parent.name: card.parent for card in sorted(AGENTS_FOLDER.glob("*/agent.json"))}


def skills() -> Mapping[str, Any]:
    from endless_hero.suite import SKILLS

    return SKILLS


def curricula() -> Mapping[str, Callable[..., Any]]:
    return {**SCHEDULERS, "none": lambda: None}


def with_names(text: str) -> str:
    """A setting's text, with the names of the built-in parts where it asks for them."""
    for registry in learners, cores, curricula, bots, agents, skills:
        if (blank := f"{{{registry.__name__}}}") in text:
            text = text.replace(blank, ", ".join(registry()))
    return text
