"""Sweep a reset option by hand. For many, or with training, see sweeps/reader.toml."""

import gymnasium as gym

import endless_hero  # noqa: F401 (it registers the ids)

env = gym.make("BlindHero-v0", obs_type="vector", difficulty="expert")
for hidden_steps in (4, 8, 16, 32):
    observation, info = env.reset(seed=0, options={"hidden_steps": hidden_steps})
    over = False
    while not over:  # a flawless player, so that the info tells what the task demands
        observation, reward, terminated, truncated, info = env.step(info["ground_truth"])
        over = terminated or truncated
    print(f"{hidden_steps=}: hold {info['memory_bits']:.1f} bits for {info['memory_span']} steps")
