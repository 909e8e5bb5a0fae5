"""Stable-Baselines3's PPO climbs the ladder from easy to expert: python sb3_curriculum.py"""

from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env

from endless_hero.curricula import CurriculumWrapper, Ladder

GAMES, STEPS_BETWEEN_REPORTS = 16, 20_480


def main(steps: int = 100_000) -> dict[str, float]:
    ladder = Ladder()  # the envs are in one process, so they can all share it
    envs = make_vec_env(
        "Hero-v0",
        GAMES,
        seed=0,
        env_kwargs={"obs_type": "vector", "render_mode": None},
        wrapper_class=CurriculumWrapper,
        wrapper_kwargs={"scheduler": ladder, "copies": GAMES},
    )
    model = PPO(
        "MlpPolicy", envs, 1e-3, n_steps=64, batch_size=256, n_epochs=4, gamma=0.5, ent_coef=0.01
    )
    while model.num_timesteps < steps:
        model.learn(min(steps, STEPS_BETWEEN_REPORTS), reset_num_timesteps=False)
        print(f"step {model.num_timesteps:,}: {ladder.metrics()}")
    return envs.env_method("curriculum_metrics", indices=[0])[0]


if __name__ == "__main__":
    main()
