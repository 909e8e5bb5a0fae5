"""The batched engine as a Stable-Baselines3 `VecEnv`. Needs stable-baselines3."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from endless_hero.checks import UserError
from endless_hero.envs.info import STEP_KEYS, info_of_game
from endless_hero.envs.vector import make_batched


class HeroVecEnv(VecEnv):
    """`HeroVecEnv("Hero-v0", 64, obs_type="vector")` takes the arguments of `gym.make_vec`.

    In place of an id it takes a batched env that you have made, with autoreset disabled.
    """

    def __init__(
        self, env_id: str | VectorEnv = "Hero-v0", num_envs: int = 1, **kwargs: Any
    ) -> None:
        envs: Any = env_id
        if isinstance(env_id, str):
            arguments = dict(autoreset_mode=AutoresetMode.DISABLED, **kwargs)
            envs = make_batched(self, env_id, num_envs, arguments)
        elif kwargs or envs.metadata.get("autoreset_mode") is not AutoresetMode.DISABLED:
            raise UserError('make the env with autoreset_mode="disabled", and all other arguments')
        if envs.unwrapped.batch.buffer:
            raise UserError("copy must be true: Stable-Baselines3 keeps observations across steps")
        self.hero_envs = envs
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)
        self.metadata = envs.metadata

    def reset(self) -> np.ndarray:
        if any(self._options):
            self.hero_envs.set_options(self._options, list(map(bool, self._options)))
        observations, info = self.hero_envs.reset(seed=self._seeds)
        self._reset_seeds()
        self._reset_options()
        self.reset_infos = [info_of_game(info, index) for index in range(self.num_envs)]
        return observations

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, terminated, truncated, info = self.hero_envs.step(self._actions)
        dones = terminated | truncated
        # Whole columns at a time: picking each game's values out one by one is far slower.
        columns = {key: info[key].tolist() for key in STEP_KEYS}
        columns["ground_truth"] = list(info["ground_truth"])
        columns["TimeLimit.truncated"] = (truncated & ~terminated).tolist()
        infos = [
            dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)
        ]
        if dones.any():
            final_observations = observations
            observations, reset_info = self.hero_envs.reset(options={"reset_mask": dones})
            for index in np.flatnonzero(dones).tolist():
                infos[index] |= info_of_game(info, index)
                infos[index]["terminal_observation"] = final_observations[index].copy()
                infos[index]["is_success"] = infos[index]["success"]
                self.reset_infos[index] = info_of_game(reset_info, index)
        return observations, rewards.astype(np.float32), dones, infos

    def close(self) -> None:
        self.hero_envs.close()

    def get_images(self) -> list[np.ndarray | None]:
        return list(self.hero_envs.render() or [None] * self.num_envs)

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self.hero_envs, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        self._require_all(indices)
        setattr(self.hero_envs, attr_name, value)

    def env_method(
        self,
        method_name: str,
        *method_args: Any,
        indices: VecEnvIndices = None,
        **method_kwargs: Any,
    ) -> list[Any]:
        games = list(self._get_indices(indices))
        if method_name == "set_options":
            method_kwargs["mask"] = np.isin(np.arange(self.num_envs), games)
        else:
            self._require_all(indices)
        return [getattr(self.hero_envs, method_name)(*method_args, **method_kwargs)] * len(games)

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def _require_all(self, indices: VecEnvIndices) -> None:
        if set(self._get_indices(indices)) != set(range(self.num_envs)):
            raise UserError("the games share one engine, so this applies to all of them or to none")
