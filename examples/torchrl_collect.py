"""TorchRL collects from an env made by id, and from the batch: python torchrl_collect.py"""

import gymnasium as gym
import torch
from tensordict.nn import TensorDictModule
from torchrl.collectors import Collector
from torchrl.envs import GymEnv, GymWrapper

import endless_hero  # noqa: F401 (registers the ids)

SETTINGS = {"obs_type": "vector", "action_type": "discrete"}


def strike_what_is_near(observation: torch.Tensor) -> torch.Tensor:
    notes = observation[..., :125].unflatten(-1, (5, 25))[..., 1] == 1
    return (notes * 2 ** torch.arange(5)).sum(-1)


def main(frames: int = 4_096) -> dict[str, float]:
    # TorchRL resets games itself, and refuses a batch that would do so on the next step.
    batch = gym.make_vec("Hero-v0", 16, autoreset_mode="disabled", **SETTINGS)
    envs = {
        "by id": GymEnv("Hero-v0", categorical_action_encoding=True, **SETTINGS),
        "batched": GymWrapper(batch, categorical_action_encoding=True),
    }
    policy = TensorDictModule(strike_what_is_near, ["observation"], ["action"])
    rewards = {}
    for name, env in envs.items():
        env.set_seed(0)
        collector = Collector(
            env,
            policy,
            frames_per_batch=512,
            total_frames=frames,
            auto_register_policy_transforms=True,
        )
        rewards[name] = sum(data["next", "reward"].sum().item() for data in collector)
        collector.shutdown()
        print(f"{name}: a reward of {rewards[name]:.0f} in {frames:,} frames")
    return rewards


if __name__ == "__main__":
    main()
