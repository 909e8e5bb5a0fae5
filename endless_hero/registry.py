"""The Gymnasium ids. An id only presets `mode` and `endless`."""

import gymnasium as gym

from endless_hero.options import MODES

ENV_IDS: dict[str, dict[str, str | bool]] = {
    f"{'Endless-' * endless}{mode.removesuffix('hero').title()}Hero-v0": {
        "mode": mode,
        "endless": endless,
    }
    for endless in (False, True)
    for mode in MODES
}


def register_envs() -> None:
    for env_id, presets in ENV_IDS.items():
        gym.register(
            env_id,
            entry_point="endless_hero.env:HeroEnv",
            vector_entry_point="endless_hero.vector_env:HeroVectorEnv",
            kwargs=dict(presets),
        )


def id_presets(env_id: str) -> dict[str, str | bool] | None:
    """The options that an id presets, or None if it is not one of ours."""
    name = env_id.removeprefix("endless_hero:")
    return ENV_IDS.get(name) or ENV_IDS.get(f"{name}-v0")
