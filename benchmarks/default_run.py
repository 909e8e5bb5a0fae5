"""The default run's time to 97% on expert, where it goes, and Stable-Baselines3's PPO beside it.

Both get the batched engine, the ladder, one thread, and every setting that they share. Both are
tested on unseen songs as they train, and the tests are left off the clock.
"""

import argparse
import time
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import BaseCallback

from endless_hero import set_options
from endless_hero.curricula import EpisodeResult, Ladder
from endless_hero.envs.sb3 import HeroVecEnv
from endless_hero.train import TrainConfig, evaluate
from endless_hero.train.config import make_config, read_source
from endless_hero.train.hardware.ranks import Ranks
from endless_hero.train.runs.trainer import Trainer

GOAL, TEST_EPISODES, STEPS_BETWEEN_TESTS = 0.97, 32, 2_048
Stretch = tuple[int, Callable[[], float]]  # the steps so far, and a test of the agent as it is


def ours(config: TrainConfig, spent: Counter[str]) -> Iterator[Stretch]:
    trainer = Trainer(config, Ranks())

    def timed(owner: Any, method: str, name: str) -> None:
        inner = getattr(owner, method)

        def call(*args: Any) -> Any:
            began = time.process_time()
            outcome = inner(*args)
            spent[name] += time.process_time() - began
            return outcome

        setattr(owner, method, call)

    timed(trainer.games.envs, "step", "engine")
    timed(trainer.games, "begin", "engine")
    timed(trainer.collector, "collect", "collecting")
    timed(trainer.learner, "update", "learning")
    while trainer.share_done < 1:
        trainer.iterate()
        if trainer.step % STEPS_BETWEEN_TESTS == 0 or trainer.share_done >= 1:
            yield trainer.step, lambda: trainer.interim.figures()["eval/target/accuracy"]


class OnTheLadder(BaseCallback):
    def __init__(self, envs: HeroVecEnv, config: TrainConfig) -> None:
        super().__init__()
        self.envs, self.ladder = envs, Ladder(**config.curriculum_args)
        self.rng = np.random.default_rng(config.seed)

    def _on_step(self) -> bool:
        for done, info in zip(self.locals["dones"], self.locals["infos"], strict=True):
            if done:
                self.ladder.record(
                    EpisodeResult(self.ladder.stages[info["task_id"]], 0, info, 0, 1)
                )
        # It resets by itself, so every game's next task must be chosen ahead.
        stage = self.ladder.propose(self.num_timesteps, self.rng)
        set_options(self.envs, {**stage, "task_id": self.ladder.stages.index(stage)})
        return True


def theirs(config: TrainConfig, learning_rate: float) -> Iterator[Stretch]:
    envs = HeroVecEnv(config.env, config.num_envs, **config.training_options)
    model = PPO(
        "CnnPolicy",
        envs,
        learning_rate,
        n_steps=config.rollout_steps,
        batch_size=config.num_envs * config.rollout_steps // config.minibatches,
        n_epochs=config.epochs,
        gamma=config.gamma,
        gae_lambda=config.gae_lambda,
        clip_range=config.clip,
        ent_coef=config.entropy_weight,
        vf_coef=config.value_weight,
        max_grad_norm=config.max_grad_norm,
        seed=config.seed,
        device="cpu",
    )
    ladder = OnTheLadder(envs, config)

    def test() -> float:
        result = evaluate(
            lambda observations, _: model.predict(observations, deterministic=True)[0],
            options={"difficulty": "expert"},
            episodes=TEST_EPISODES,
        )
        return result["means"]["accuracy"]

    while True:
        model.learn(STEPS_BETWEEN_TESTS, ladder, reset_num_timesteps=False)
        yield model.num_timesteps, test


def race(name: str, stretches: Iterator[Stretch], limit: float) -> float:
    """Seconds of processor time until the goal, or until the limit."""
    seconds = best = 0.0
    began = time.process_time()
    for steps, test in stretches:  # noqa: B007
        seconds += time.process_time() - began
        best = max(best, test())
        if best >= GOAL or seconds > limit:
            break
        began = time.process_time()
    verdict = "reached the goal" if best >= GOAL else f"stopped short, at best {best:.1%},"
    print(f"{name}: {verdict} after {seconds:.0f} s and {steps:,} steps", flush=True)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--patience", type=float, default=8, help="Their limit, in times ours.")
    parser.add_argument(
        "--their-rates", type=float, nargs="*", help="Learning rates to give them. Default: ours."
    )
    args = parser.parse_args()
    own = {"seed": args.seed, "device": "cpu", "interim_episodes": TEST_EPISODES}
    config = make_config(read_source("main") | own)
    spent: Counter[str] = Counter()
    seconds = race("ours", ours(config, spent), np.inf)
    spent["acting"] = spent.pop("collecting") - spent["engine"]
    spent["all else"] = seconds - spent.total()  # type: ignore[assignment]
    print(", ".join(f"{name} {own / seconds:.1%}" for name, own in spent.items()), flush=True)
    for rate in [config.learning_rate] if args.their_rates is None else args.their_rates:
        name = f"Stable-Baselines3 at a learning rate of {rate:g}"
        print(
            f"{race(name, theirs(config, rate), args.patience * seconds) / seconds:.1f} times ours"
        )


if __name__ == "__main__":
    main()
