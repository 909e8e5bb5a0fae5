"""Duels: two players on one song, who earn attacks that put each other in the dark."""

from typing import TYPE_CHECKING, Any

from endless_hero.checks import UserError

if TYPE_CHECKING:
    from endless_hero.duel.parallel import DuelParallelEnv


def parallel_env(**arguments: Any) -> "DuelParallelEnv":
    """The duel as a PettingZoo parallel env. It takes the solo ids' arguments and options."""
    try:
        import pettingzoo  # type: ignore[import-untyped]  # noqa: F401
    except ImportError:
        raise UserError("parallel_env needs PettingZoo: pip install pettingzoo") from None
    from endless_hero.duel.parallel import DuelParallelEnv

    return DuelParallelEnv(**arguments)
