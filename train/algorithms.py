"""The learners that `algo` names: what each changes in the settings, and DQN's own arguments."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from endless_hero.checks import (
    Flag,
    Number,
    UserError,
    Whole,
    check,
    check_name,
    setting,
    settings_of,
)

_SHARE = Number(0, 1)
_RETURN = Number(-1_000_000, 1_000_000)


@dataclass(frozen=True)
class DqnArgs:
    double: bool = setting(False, Flag(), "The learning network picks the next action.")
    dueling: bool = setting(False, Flag(), "Separate outputs for the state and for each action.")
    n_step: int = setting(1, Whole(1, 100), "Rewards summed before the bootstrap.")
    prioritised: bool = setting(False, Flag(), "Replay a step more often the larger its error.")
    noisy: bool = setting(False, Flag(), "Explore by learned noise in the weights, not by epsilon.")
    distributional: bool = setting(False, Flag(), "Learn the return's distribution over atoms.")

    replay_size: int = setting(20_000, Whole(2, 10**7), "Observations kept, over a rank's games.")
    batch_size: int = setting(128, Whole(1, 65_536), "Steps in each update.")
    updates: int = setting(2, Whole(1, 65_536), "Updates after each rollout.")
    warm_up_steps: int = setting(1_000, Whole(0, 10**12), "Steps before the first update.")
    target_updates: int = setting(
        100, Whole(1, 10**9), "Updates between copies to the target network. 1 is to have none."
    )
    layers: int = setting(1, Whole(0, 64), "Hidden layers after the encoder.")
    huber: bool = setting(True, Flag(), "Huber's loss in place of the squared error.")
    epsilon_hold: float = setting(0.0, _SHARE, "Share of the run for which epsilon stays at 1...")
    epsilon_fall: float = setting(0.3, _SHARE, "...and over which it then falls in a line...")
    epsilon_end: float = setting(0.03, _SHARE, "...to this.")
    priority_power: float = setting(0.5, _SHARE, "A step's chance goes as its error to this power.")
    correction_start: float = setting(
        0.4, _SHARE, "The power of the importance weights, which rises to 1 over the run."
    )
    atoms: int = setting(21, Whole(2, 1_000), "Returns that a distribution can put weight on.")
    lowest_return: float = setting(-5.0, _RETURN, "The first atom.")
    highest_return: float = setting(5.0, _RETURN, "The last atom.")


DQN_ARGS = settings_of(DqnArgs)
_RAINBOW = dict.fromkeys(("double", "dueling", "prioritised", "noisy", "distributional"), True)
_Q_ARGS: dict[str, dict[str, Any]] = {"dqn": {}, "rainbow": _RAINBOW | {"n_step": 3}}
Q_LEARNERS = tuple(_Q_ARGS)

_Q_DEFAULTS = {
    "model": "mlp",
    "width": 128,
    "num_envs": 16,
    "rollout_steps": 4,
    "learning_rate": 1e-3,
    "max_grad_norm": 10.0,
    "checkpoint_seconds": 120.0,  # a checkpoint holds the whole replay
}
ALGO_DEFAULTS: dict[str, dict[str, Any]] = {
    "ppo": {},
    "a2c": {"rollout_steps": 8},
    **dict.fromkeys(Q_LEARNERS, _Q_DEFAULTS),
}
_NOT_FOR_Q = (
    "model_args",
    "last_action",
    "last_reward",
    "ground_truth_weight",
    "reconstruction_weight",
)


def whole_algo_args(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Checked and with their defaults, so that a stored run does not change when those do."""
    algo, given = settings.get("algo", "ppo"), settings.get("algo_args", {})
    if algo not in Q_LEARNERS:
        if given:
            raise UserError(f"algo_args ({', '.join(given)}) are for dqn and rainbow, not {algo}")
        return {}
    if settings["model"].lower() != "mlp":
        raise UserError(
            f"{algo} replays single steps, so it has no memory: "
            f"model must be mlp, not {settings['model']}"
        )
    if unusable := [name for name in _NOT_FOR_Q if settings.get(name)]:
        raise UserError(f"{algo} cannot use {', '.join(unusable)}")
    for name in given:
        check_name("argument in algo_args", name, DQN_ARGS)
    checked = {name: check(name, value, DQN_ARGS[name]["kind"]) for name, value in given.items()}
    args = DqnArgs(**_Q_ARGS[algo] | checked)
    if args.lowest_return >= args.highest_return:
        raise UserError("lowest_return must be below highest_return")
    return dataclasses.asdict(args)
