"""Start to train on every id of POPGym, and on MiniGrid's Memory, with no wrapper or setting."""

import math

import gymnasium as gym
import popgym  # noqa: F401 (registers its ids)

from endless_hero.train.config import make_config
from endless_hero.train.hardware.ranks import Ranks
from endless_hero.train.runs.assembling import make_trainer
from endless_hero.train.runs.interim import InterimEvaluation

SHORT = {"num_envs": 4, "rollout_steps": 16, "epochs": 1, "interim_episodes": 1, "device": "cpu"}


def main() -> None:
    ids = [name for name in gym.registry if name.startswith("popgym-")]
    for env in (*ids, "minigrid:MiniGrid-MemoryS7-v0"):
        trainer = make_trainer(make_config({"env": env, **SHORT}), Ranks())
        loss = trainer.iterate()["learner/value_loss"]
        score = InterimEvaluation(trainer).figures()["eval/target/return"]
        trainer.games.envs.close()
        if not math.isfinite(loss + score):
            raise SystemExit(f"{env} gave a loss of {loss} and a return of {score}")
        print(f"{env}: an update and an evaluation", flush=True)
    print(f"All {len(ids)} ids of POPGym, and MiniGrid's Memory, train.")


if __name__ == "__main__":
    main()
