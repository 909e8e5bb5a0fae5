"""What the recipe knows of each mode."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from endless_hero.options import Options

MOST_STAGES = 16


@dataclass(frozen=True)
class ModeRecipe:
    """The defaults suit a mode that pays for each strike at once. They serve any unlisted one."""

    span: Callable[[Any], float] = lambda game: game.highway_steps
    """About how many steps back the player must remember, in a standard episode."""
    stages: Callable[[Any], list[dict[str, Any]]] | None = None
    """The way up to a standard game, if it is not by the difficulties."""
    ladder: Mapping[str, Any] = field(default_factory=dict)
    rewards: Mapping[str, float] = field(default_factory=dict)
    """In training."""
    song_rows: int | None = None
    """In training."""
    settings: Mapping[str, Any] = field(default_factory=dict)


def _rising(option: str, stride: int = 1) -> Callable[[Any], list[dict[str, Any]]]:
    def stages(game: Any) -> list[dict[str, Any]]:
        top = getattr(game, option)
        below: Sequence[int] = range(stride, top, stride) if top >= 2 * stride else ()
        # So far is beyond any recurrent core. One with a window learns what to store from a size
        # that gradients can span, and then only has to find how far back it lies.
        if top > MOST_STAGES * stride:
            below = (MOST_STAGES * stride // 2,)
        return [{option: value} for value in (*below, top)]

    return stages


def _capo_stages(game: Any) -> list[dict[str, Any]]:
    """Neither a mark nor a note tells anything alone, and until the first question can be answered
    the later ones are only noise."""
    sizes = [
        (2, 1),
        *((game.lanes, count) for count in (1, min(2, game.questions), game.questions)),
    ]
    return [{"lanes": lanes, "questions": count} for lanes, count in dict.fromkeys(sizes)]


# Where one wrong lane spoils a whole answer, a high barrier would leave few right ones.
WHOLE_ANSWERS = {"barrier_weight": 0.03, "learning_rate": 4e-3}
CHEAP_MISTAKES = {"reward_wrong": -0.3}
MODE_RECIPES = {
    # Short songs let the ladder move sooner, and a cheap wrong strike lets a beginner try more.
    "hero": ModeRecipe(
        lambda game: 0,
        ladder={"promote_at": 0.2, "window": 8},
        rewards={"reward_wrong": -0.5},
        song_rows=16,
        settings={
            "steps": 30_000,
            "interim_steps": None,
            "num_envs": 16,
            "rollout_steps": 16,
            "learning_rate": 3e-3,
            "barrier_weight": 0.05,
        },
    ),
    "blind": ModeRecipe(lambda game: game.hidden_steps + game.jitter, _rising("hidden_steps", 3)),
    "echo": ModeRecipe(
        lambda game: (game.riff_length + 1) * game.row_steps + game.jitter,
        _rising("riff_length"),
        ladder={"promote_at": 0.7},
        rewards=CHEAP_MISTAKES,
        settings=WHOLE_ANSWERS | {"last_action": True},
    ),
    # Replaying a found row pays nothing, so a miss is priced. A short discount is then enough.
    "mystery": ModeRecipe(
        lambda game: 2 * game.riff_length * game.row_steps,
        rewards={"reward_wrong": 0.0, "reward_miss": -0.5},
        settings=WHOLE_ANSWERS
        | {"gamma": 0.3, "epochs": 2, "last_action": True, "last_reward": True},
    ),
    "encore": ModeRecipe(lambda game: 3 * game.hold_steps + game.row_steps, rewards=CHEAP_MISTAKES),
    "cue": ModeRecipe(
        lambda game: 5 * game.pairs * game.row_steps,
        _rising("pairs"),
        rewards=CHEAP_MISTAKES,
        settings=WHOLE_ANSWERS | {"epochs": 2},
    ),
    "capo": ModeRecipe(
        lambda game: 3 * (game.changes + 1) * game.row_steps,
        _capo_stages,
        # One question is right by luck up to half the time.
        ladder={"promote_at": 0.8, "stall_episodes": 10_000},
        rewards=CHEAP_MISTAKES,
        settings=WHOLE_ANSWERS | {"epochs": 2, "last_action": True},
    ),
}
_UNLISTED = ModeRecipe(rewards={"reward_wrong": -1.0, "reward_miss": 0.0})


def mode_recipe(game: Options) -> ModeRecipe:
    return MODE_RECIPES.get(game.mode, _UNLISTED)
