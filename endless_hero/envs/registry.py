"""The Gymnasium ids. An id only presets `mode` and `endless`."""

import importlib
import pkgutil

import gymnasium as gym

from endless_hero.checks import UserError
from endless_hero.constants import PAPER_ID
from endless_hero.modes import BUILT_IN
from endless_hero.modes.mode import Mode
from endless_hero.modes.registry import add_mode

ENV_IDS: dict[str, dict[str, str | bool]] = {}
"""The id of each mode, standard and endless, with the options that it presets."""
# The paper's game and duels have spaces of their own, so they stand apart from `ENV_IDS`.
DUEL_IDS: dict[str, dict[str, str | bool]] = {
    "DuelHero-v0": {"mode": "hero", "endless": False},
    "DuelBlindHero-v0": {"mode": "blind", "endless": False},
}


def id_of(mode: str, endless: bool = False) -> str:
    title = "" if mode == "hero" else mode.title().replace("_", "")
    return f"{'Endless-' * endless}{title}Hero-v0"


def register_mode(*modes: Mode) -> None:
    """Make modes playable, each under a standard id and an endless one."""
    for mode in modes:
        if isinstance(mode, Mode) and (env_id := id_of(mode.name)) in gym.registry:
            raise UserError(f"the mode {mode.name} would have the id {env_id}, which is taken")
        add_mode(mode)
    for endless in False, True:
        for mode in modes:
            presets = ENV_IDS[id_of(mode.name, endless)] = {"mode": mode.name, "endless": endless}
            gym.register(
                id_of(mode.name, endless),
                entry_point="endless_hero.envs.single:HeroEnv",
                vector_entry_point="endless_hero.envs.vector:HeroVectorEnv",
                kwargs=dict(presets),
            )


def register_envs() -> None:
    gym.register(
        PAPER_ID,
        entry_point="endless_hero.gym_hero.envs:GymHeroEnv",
        vector_entry_point="endless_hero.gym_hero.envs:GymHeroVectorEnv",
    )
    register_mode(*(pkgutil.resolve_name(f"endless_hero.modes.{name}:MODE") for name in BUILT_IN))
    for env_id, presets in DUEL_IDS.items():
        gym.register(  # in train, since an opponent may be a run
            env_id,
            entry_point="endless_hero.train.duels.envs:DuelEnv",
            vector_entry_point="endless_hero.train.duels.envs:DuelVectorEnv",
            kwargs=dict(presets),
        )


def is_duel_id(env_id: str) -> bool:
    name = env_id.removeprefix("endless_hero:")
    return name in DUEL_IDS or f"{name}-v0" in DUEL_IDS


def is_paper_id(env_id: str) -> bool:
    """Whether the id is the paper's game, whose `difficulty` is fixed at construction."""
    return env_id.removeprefix("endless_hero:") in (PAPER_ID, PAPER_ID.removesuffix("-v0"))


def id_presets(env_id: str) -> dict[str, str | bool] | None:
    """The options that an id presets, or None if it is not one of ours.

    As in Gymnasium, `module:id` first imports the module, which may register a mode.
    """
    module, _, name = env_id.rpartition(":")
    if module and name.removesuffix("-v0").endswith("Hero"):
        try:
            importlib.import_module(module)
        except (ImportError, TypeError) as error:
            raise UserError(f"cannot make the env {env_id}: {error}") from None
    if is_paper_id(env_id):
        return {"mode": "hero", "endless": False}
    ids = ENV_IDS | DUEL_IDS
    return ids.get(name) or ids.get(f"{name}-v0")
