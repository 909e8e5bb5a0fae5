"""sb3-contrib's RecurrentPPO takes the memory suite: python suite_with_sb3.py [SKILL...]

Then `endless-hero report suites/sb3` sets it beside the reference results.
"""

import sys

from sb3_contrib import RecurrentPPO

from endless_hero import suite
from endless_hero.envs.sb3 import HeroVecEnv

WIDTH, SEED = 64, 101
SETTINGS = {"learning_rate": 3e-3, "n_steps": 32, "batch_size": 512, "n_epochs": 4, "gamma": 0.0}
NETWORK = {"lstm_hidden_size": WIDTH, "net_arch": [WIDTH]}


class Likeliest:
    """A `Policy` with a memory of its own, so that exams do not disturb training."""

    def __init__(self, model: RecurrentPPO) -> None:
        self.model, self.state = model, None

    def __call__(self, observations, starts):
        actions, self.state = self.model.predict(observations, self.state, starts, True)
        return actions


def climb(skill: str, twin: bool) -> None:
    envs = suite.SkillEnv(skill, 32, tier="quick", seed=SEED, twin=twin, autoreset_mode="disabled")
    arguments = {"policy_kwargs": NETWORK, "seed": SEED, **SETTINGS}
    model = RecurrentPPO("MlpLstmPolicy", HeroVecEnv(envs), **arguments)
    envs.examine(Likeliest(model))
    model.learn(envs.budget)
    parameters = sum(weight.numel() for weight in model.policy.lstm_actor.parameters())
    sizes = {"parameters": parameters, "state_size": 2 * WIDTH}
    envs.save("suites/sb3", "RecurrentPPO", settings=SETTINGS | NETWORK, **sizes)
    print(f"{skill}, twin={twin}: {envs.result()}")


if __name__ == "__main__":
    for name in sys.argv[1:] or suite.SKILLS:
        climb(name, twin=False)
        climb(name, twin=True)
