"""The one recipe: every setting of a run, from its game, its core and its learner.

It looks only at the values that a run ends up with, and never at which of them were named. So
naming a default changes nothing.
"""

from collections.abc import Mapping
from typing import Any

from endless_hero.checks import settings_of
from endless_hero.curricula.routes import hardest_game
from endless_hero.envs.registry import is_duel_id, is_paper_id
from endless_hero.options import Options
from endless_hero.train import plugins
from endless_hero.train.config.modes import ModeRecipe, mode_recipe
from endless_hero.train.config.parts import cores, curricula, find_learner, learners
from endless_hero.train.config.teaching import teaching
from endless_hero.train.games import Task
from endless_hero.train.settings import TrainConfig

BASE = {name: setting["default"] for name, setting in settings_of(TrainConfig).items()}
# Other people's envs have no difficulties to climb, and their rewards may come late.
FOREIGN = {
    "width": 128,
    "steps": 250_000,
    "optimizer": "adam",
    "action_bias": 0.0,
    "advantage_floor": 0.0,
    "entropy_weight": 0.01,
    "barrier_weight": 0.0,
    "gamma": 0.99,
    "gae_lambda": 0.95,
    "rollout_steps": 64,
    "minibatches": 4,
    "epochs": 4,
    "learning_rate": 1e-3,
}
# The paper's game needs no memory, pays 10 a step, and has a screen of a megabyte.
PAPER = {
    "obs_type": "grayscale",
    "reward_scale": 0.1,
    "steps": 80_000,
    "num_envs": 32,
    "rollout_steps": 16,
    "epochs": 2,
    "gamma": 0.3,
    "barrier_weight": 0.01,
}
ENDLESS = {
    "steps": 10_000_000,
    "interim_steps": None,
    "interim_episodes": 8,
    "width": 128,
    "rollout_steps": 32,
    "num_envs": 64,
    "learning_rate": 4e-3,
    "weight_decay": 0.1,
    "decay_share": 0.6,
    "credit": "lane",
    "value_weight": 8.0,
    "entropy_weight": 0.3,
    "barrier_weight": 0.03,
}
ENDLESS_CORES: dict[str, dict[str, Any]] = {
    "gru": {"model_args": {"horizon": 16}},
    "transformer": {"width": 64, "steps": 3_000_000},
}
ENDLESS_KEEPS = ("gamma", "last_action", "last_reward")  # of a mode's own settings
ENDLESS_REACH = 64
ROLLOUT_SIZE, FEWEST_GAMES = 2_048, 16
SHORTEST_REACH, LONGEST_SEGMENT, LONGEST_WINDOW = 32, 128, 4_096
# No gradient reaches what was stored before a segment, so nothing keeps it useful but small steps.
BEYOND_GRADIENTS = {"learning_rate": 2.5e-3, "steps": 2_000_000, "decay_share": 0.8}
DUEL_STEPS = 250_000
ENDLESS_ROWS = 80  # in a training episode that would have no end


def recipe(asked: Mapping[str, Any]) -> dict[str, Any]:
    """All the settings, for the game, core, learner and curriculum that `asked` names."""
    env, algo = (asked.get(name, BASE[name]) for name in ("env", "algo"))
    learner = find_learner(algo)
    model = asked.get("model", learner.defaults.get("model", BASE["model"]))
    task = Task(env, None, asked.get("options", {}), asked.get("env_args", {}))
    if task.is_ours and not is_paper_id(env):
        settings = BASE | _for_our_game(task, model, asked)
    else:
        settings = BASE | (PAPER if task.is_ours else FOREIGN)
        settings["curriculum"] = asked.get("curriculum", "none")
    settings |= {**learner.defaults, **{name: BASE[name] for name in learner.unused}}
    settings |= {"env": env, "algo": algo, "model": model}

    if settings["curriculum"].lower() == "linear":
        half = max(1, asked.get("steps", settings["steps"]) // 2)
        settings["curriculum_args"] = settings["curriculum_args"] | {"steps": half}
    if settings["curriculum"].lower() == "paced":
        target = asked.get("target", {})
        settings["curriculum_args"] = settings["curriculum_args"] | {"target": target}
    # A run stores every argument, so that a later default cannot change it.
    defaults = {
        "algo_args": plugins.default_arguments("algo", algo, learners()),
        "model_args": plugins.default_arguments("model", model, cores(), 1),
        "curriculum_args": plugins.default_arguments(
            "curriculum", settings["curriculum"], curricula()
        ),
    }
    return settings | {name: arguments | settings[name] for name, arguments in defaults.items()}


def _for_our_game(task: Task, model: str, asked: Mapping[str, Any]) -> dict[str, Any]:
    settings, named = teaching(task, asked)
    if "song" in named and "song_split" not in task.env_args:  # evaluations play the other part
        settings["options"] = settings["options"] | {"song_split": "train"}
    game = hardest_game(named)
    mode = mode_recipe(game)
    by_exams = (settings["curriculum_args"] | asked.get("curriculum_args", {})).get("exams", False)
    reach = ENDLESS_REACH if game.endless else _reach(mode.span(game))
    segment = min(reach, LONGEST_SEGMENT)
    settings |= {
        "model_args": _core_arguments(model, reach),
        "interim_steps": 1_000 * min(reach, 100),
        "rollout_steps": segment,
        "num_envs": max(FEWEST_GAMES, ROLLOUT_SIZE // segment),
    }
    if asked.get("obs_type", task.env_args.get("obs_type")) == "vector":
        settings["learning_rate"] = 8e-3
    if is_duel_id(task.env):  # which has rewards of its own, and no way to fail
        return settings | {"steps": DUEL_STEPS}
    eased = _training_options(game, mode, reach, by_exams)
    settings["training_options"] = {name: eased[name] for name in eased if name not in task.named}
    if game.endless:
        inputs = {name: value for name, value in mode.settings.items() if name in ENDLESS_KEEPS}
        return settings | ENDLESS | inputs | ENDLESS_CORES.get(model.lower(), {})
    return {**settings, **mode.settings, **(BEYOND_GRADIENTS if reach > segment else {})}


def _reach(span: float) -> int:
    """Steps for a core to look back, with room to read a row before it vanishes."""
    return min(LONGEST_WINDOW, SHORTEST_REACH * (int(span + 7) // SHORTEST_REACH + 1))


def _core_arguments(model: str, reach: int) -> dict[str, int]:
    """A user's own core keeps its defaults, as its arguments may mean anything."""
    if model.lower() not in cores():
        return {}
    takes = plugins.argument_names("model", model, cores())
    return {name: reach for name in ("window", "horizon") if name in takes}


def _training_options(
    game: Options, mode: ModeRecipe, reach: int, by_exams: bool
) -> dict[str, Any]:
    # A game that ends on a beginner's mistakes never shows the beginner its later rows.
    eased: dict[str, Any] = {"can_fail": False, **mode.rewards}
    if game.endless:
        eased["pass_accuracy"] = 0.0
    if game.endless and not by_exams:
        # Of unequal lengths, so that the games are not all in the same phrase.
        length = ENDLESS_ROWS * game.row_steps + game.highway_steps
        eased["max_steps"] = [round(length * (1 + number / 16)) for number in range(8)]
    elif game.song is None and reach > LONGEST_SEGMENT:
        # Nothing is paid before the first row. Long songs make that wait rare, and unequal ones
        # keep the games from all waiting at once, while the agent would learn only from noise.
        eased["song_rows"] = [round(reach * (2 + number) / game.row_steps) for number in range(8)]
    elif game.song is None and not game.endless and mode.song_rows:
        eased["song_rows"] = mode.song_rows
    return eased
