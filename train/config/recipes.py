"""The recipe behind the preset `memory`: the settings that follow from a run's game and core."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from endless_hero.checks import UserError
from endless_hero.curricula.routes import hardest_game
from endless_hero.envs.registry import is_duel_id, is_paper_id
from endless_hero.options import Options
from endless_hero.train import plugins
from endless_hero.train.config.layers import lay_over
from endless_hero.train.config.parts import cores
from endless_hero.train.config.sources import read_source
from endless_hero.train.games import Task
from endless_hero.train.settings import SETTINGS


@dataclass(frozen=True)
class ModeRecipe:
    """The defaults suit a mode that pays for each strike at once. They serve any unlisted one."""

    span: Callable[[Any], float] = lambda game: game.highway_steps
    """About how many steps back the player must remember, in a standard episode."""
    grows: str | None = None
    """The option that a ladder raises to the target's value..."""
    stride: int = 1
    """...by this much a stage."""
    stages: Callable[[Any], list[dict[str, Any]]] | None = None
    """Or the ladder's stages in full, for a task that takes long to get a first grip on."""
    promote_at: float = 0.45
    """Above the guessing floor, and below what the barrier lets a sampling agent reach."""
    grows_in_endless: bool = True
    reward_wrong: float = -1.0
    reward_miss: float = 0.0
    settings: Mapping[str, Any] = field(default_factory=dict)


# Where one wrong lane spoils a whole answer, a high barrier would leave few right ones.
WHOLE_ANSWERS = {"barrier_weight": 0.03, "learning_rate": 4e-3}
MODE_RECIPES = {
    "blind": ModeRecipe(lambda game: game.hidden_steps + game.jitter, "hidden_steps", 3),
    "echo": ModeRecipe(
        lambda game: (game.riff_length + 1) * game.row_steps + game.jitter,
        grows="riff_length",
        promote_at=0.7,
        grows_in_endless=False,
        reward_wrong=-0.3,
        settings=WHOLE_ANSWERS | {"last_action": True},
    ),
    # Replaying a found row pays nothing, so a miss is priced. A short discount is then enough.
    "mystery": ModeRecipe(
        lambda game: 2 * game.riff_length * game.row_steps,
        reward_wrong=0.0,
        reward_miss=-0.5,
        settings=WHOLE_ANSWERS
        | {"gamma": 0.3, "epochs": 2, "last_action": True, "last_reward": True},
    ),
    "encore": ModeRecipe(lambda game: 3 * game.hold_steps + game.row_steps, reward_wrong=-0.3),
    "cue": ModeRecipe(
        lambda game: 5 * game.pairs * game.row_steps,
        grows="pairs",
        grows_in_endless=False,
        reward_wrong=-0.3,
        settings=WHOLE_ANSWERS | {"epochs": 2},
    ),
    # Neither a mark nor a note tells anything alone, and until the first question can be answered
    # the later ones are only noise.
    "capo": ModeRecipe(
        lambda game: 3 * (game.changes + 1) * game.row_steps,
        stages=lambda game: [
            {"lanes": 2, "questions": 1},
            *(
                {"lanes": game.lanes, "questions": own}
                for own in sorted({1, min(2, game.questions), game.questions})
            ),
        ],
        promote_at=0.8,  # one question is right by luck up to half the time
        grows_in_endless=False,
        reward_wrong=-0.3,
        settings=WHOLE_ANSWERS | {"epochs": 2, "last_action": True},
    ),
}
# A lane's gradient shrinks with its chance of being struck, and wrong strikes push that chance down
# long before a core has learned anything. This barrier holds it near one in ten.
BARRIER = 0.15
LADDER = {"demote_at": -1.0, "review_share": 0.0, "stall_episodes": 2_000}
MOST_STAGES = 16
ROLLOUT_SIZE, FEWEST_GAMES = 2_048, 16
SHORTEST_REACH, LONGEST_SEGMENT, LONGEST_WINDOW = 32, 128, 4_096
# No gradient reaches what was stored before a segment, so nothing keeps it useful but small steps.
BEYOND_GRADIENTS = {"learning_rate": 2.5e-3, "steps": 2_000_000, "decay_share": 0.8}
ENDLESS_ROWS = 80  # in a training episode that would have no end


def apply_recipe(asked: Mapping[str, Any]) -> dict[str, Any]:
    """Plain settings. All that was asked for outranks the recipe."""
    asked = {name: value for name, value in asked.items() if name != "recipe"}
    env, target = asked.get("env", SETTINGS["env"]["default"]), asked.get("target", {})
    options = {**target, **asked.get("options", {})}
    task = Task(env, None, options, asked.get("env_args", {}))
    if not task.is_ours:
        raise UserError(f"the recipe memory is for Endless Hero's own ids, not {env}")
    if is_paper_id(env):  # it needs no memory, and takes few options
        return lay_over(read_source("paper-ppo") | {"options": {}}, asked)

    game, is_duel = hardest_game(task.named), is_duel_id(env)
    mode = MODE_RECIPES.get(game.mode, ModeRecipe())
    reach = _reach(mode.span(game) * (4 if game.endless else 1))
    segment = min(reach, LONGEST_SEGMENT)
    in_pictures = asked.get("obs_type", "vector") != "vector"
    recipe = {
        "obs_type": "vector",
        "width": 64,
        "optimizer": "muon",
        "minibatches": 2,
        "epochs": 1,
        "gif": False,
        "steps": 3_000_000,
        "stop_at": None if game.endless or is_duel else 0.98,
        "interim_steps": 1_000 * min(reach, 100),
        "rollout_steps": segment,
        "num_envs": max(FEWEST_GAMES, ROLLOUT_SIZE // segment),
        "learning_rate": 3e-3 if in_pictures else 8e-3,
        "gamma": 0.0,
        "barrier_weight": BARRIER,
        # A duel has rewards of its own, and no way to fail.
        "training_options": {} if is_duel else _training_options(game, mode, reach, task.named),
        **mode.settings,
        **(BEYOND_GRADIENTS if reach > segment else {}),
    }
    if "model" in asked or asked.get("algo") not in ("dqn", "rainbow"):
        model = asked.get("model", SETTINGS["model"]["default"])
        recipe |= {"model": model, "model_args": _core_arguments(model, reach)}
    ladder: dict[str, Any] = {}
    climbs = not is_duel and (mode.grows_in_endless or not game.endless)
    climbs &= "curtain_steps" not in task.named  # which rules out the first, short delays
    climbs &= asked.get("curriculum", "").lower() != "paced"  # which finds its own way
    if climbs and mode.stages and not asked.keys() & {"curriculum", "curriculum_args"}:
        ladder = {"stages": mode.stages(game), "stall_episodes": 10_000}
    if climbs and mode.grows and isinstance(task.named.get(mode.grows, 0), int):
        ladder = _ladder(mode.grows, mode.stride, getattr(game, mode.grows))
    if ladder or asked.keys() & {"curriculum", "curriculum_args"}:
        arguments = LADDER | {"promote_at": mode.promote_at} | ladder
        recipe |= {"curriculum": "ladder", "curriculum_args": arguments}
    else:
        recipe["curriculum"] = "none"
    return _free_what_grows(lay_over(recipe, asked | {"options": options}))


def _ladder(option: str, stride: int, top: int) -> dict[str, Any]:
    if top < 2 * stride:
        return {}
    if top <= MOST_STAGES * stride:
        return {"ranges": {option: [stride, top, stride]}}
    # So far is beyond any recurrent core. One with a window learns what to store from a size that
    # gradients can span, and then only has to find how far back it lies.
    first = MOST_STAGES * stride // 2
    return {"ranges": {option: [first, top, top - first]}}


def _reach(span: float) -> int:
    """Steps for a core to look back, with room to read a row before it vanishes."""
    return min(LONGEST_WINDOW, SHORTEST_REACH * (int(span + 7) // SHORTEST_REACH + 1))


def _training_options(
    game: Options, mode: ModeRecipe, reach: int, named: Mapping[str, Any]
) -> dict[str, Any]:
    # A game that ends on a beginner's mistakes never shows the beginner its later rows.
    eased: dict[str, Any] = {"can_fail": False}
    eased |= {"reward_wrong": mode.reward_wrong, "reward_miss": mode.reward_miss}
    if game.endless:
        # Of unequal lengths, so that the games are not all in the same phrase.
        length = ENDLESS_ROWS * game.row_steps + game.highway_steps
        eased["max_steps"] = [round(length * (1 + number / 16)) for number in range(8)]
    elif game.song is None and reach > LONGEST_SEGMENT:
        # Nothing is paid before the first row. Long songs make that wait rare, and unequal ones
        # keep the games from all waiting at once, while the agent would learn only from noise.
        eased["song_rows"] = [round(reach * (2 + number) / game.row_steps) for number in range(8)]
    return {name: value for name, value in eased.items() if name not in named}


def _core_arguments(model: str, reach: int) -> dict[str, int]:
    """A user's own core keeps its defaults, as its arguments may mean anything."""
    if model.lower() not in cores():
        return {}
    takes = plugins.default_arguments("model", model, cores(), 1)
    return {name: reach for name in ("window", "horizon") if name in takes}


def _free_what_grows(settings: dict[str, Any]) -> dict[str, Any]:
    """An option that the curriculum varies cannot be fixed. Its value becomes the target's."""
    arguments = settings.get("curriculum_args", {})
    stages = [arguments.get("ranges") or {}, *(arguments.get("stages") or ())]
    varied = {name for stage in stages for name in stage}
    options = settings["options"]
    freed = {name: value for name, value in options.items() if name in varied}
    return settings | {
        "options": {name: value for name, value in options.items() if name not in varied},
        "target": freed | settings.get("target", {}),
    }
