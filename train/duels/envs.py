"""The duel as a Gymnasium env, single and batched, against one opponent or a pool."""

from typing import Any

from endless_hero.checks import check_keywords
from endless_hero.duel.arena import FINAL_EXTRAS
from endless_hero.duel.rendering import DuelRenderer
from endless_hero.duel.spaces import make_action_space
from endless_hero.envs.base import BatchAndActions, BatchEnv
from endless_hero.envs.fixed_info import FixedInfo
from endless_hero.envs.single import HeroEnv
from endless_hero.envs.vector import HeroVectorEnv
from endless_hero.options import OPTIONS
from endless_hero.train.duels.pool import Opponents, PoolArena
from endless_hero.train.players.entrants import DEFAULT_SPACES

DEFAULT_OPPONENT = "eager"


class _Duel(BatchEnv):
    batch: PoolArena
    is_duel, _renderer_type = True, DuelRenderer

    def _make_batch(
        self, count: int, /, *limits: Any, opponents: Opponents = DEFAULT_OPPONENT, **options: Any
    ) -> BatchAndActions:
        spaces: Any = {name: options.pop(name, usual) for name, usual in DEFAULT_SPACES.items()}
        check_keywords("option", options, OPTIONS)
        actions = make_action_space(spaces["action_type"])
        return PoolArena(count, spaces, opponents, options, *limits), actions

    def _make_fixed_info(self) -> FixedInfo:
        return FixedInfo(self.batch, FINAL_EXTRAS, {"opponent": range(len(self.batch.names))})


class DuelEnv(_Duel, HeroEnv):
    """`opponents` is a bot's name, a run folder, module:Class or a policy, or a list of them."""


class DuelVectorEnv(_Duel, HeroVectorEnv):
    """Each game meets the opponents in turn, starting from a place that its seed sets."""
