"""Credit by lane in PPO, and PQN's value for each lane, on a game whose answers are known."""

import gymnasium as gym
import numpy as np
import pytest
import torch
from gymnasium import spaces
from toys import CORES, trainer

PAYS = np.array([[0.0, 1.0, -1.0], [0.0, -0.5, 0.5], [0.0, 0.25, 0.0]])  # lane x choice


class Lanes(gym.Env):
    """One step. Each lane's choice pays its own part of one reward."""

    observation_space = spaces.Box(0, 1, (1,))

    def __init__(self, binary=False):
        self.action_space = spaces.MultiBinary(3) if binary else spaces.MultiDiscrete([3, 3, 2])

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return np.ones(1, np.float32), {}

    def step(self, action):
        return np.ones(1, np.float32), PAYS[range(3), action].sum(), True, False, {}


gym.register("Lanes-v0", Lanes)
GAME = {"env": "Lanes-v0", "model": "mlp", "width": 8, "num_envs": 16, "rollout_steps": 4}
GAME |= {"minibatches": 1, "learning_rate": 0.02}


@pytest.mark.parametrize("binary", [False, True])
def test_a_lanes_advantage_is_its_own_part_of_the_reward(binary):
    # The entropy keeps every choice in use, so that the critic sees them all.
    run = trainer(**GAME, env_args={"binary": binary}, credit="lane", entropy_weight=3.0)
    for _ in range(40):
        run.iterate()
    rollout = run.collector.collect(run.step)
    batch = run.learner.make_batch(rollout)
    paid = torch.tensor(PAYS[range(3), rollout.actions.long()], dtype=torch.float32)
    noise = batch.lane_advantages - paid
    assert noise.std(dim=(0, 1)).max() < 0.1
    assert (batch.advantages[..., None] - paid).std(dim=(0, 1)).min() > 0.2


def test_pqn_learns_each_lanes_values_and_takes_the_best():
    run = trainer(**GAME, algo="pqn", algo_args={"epsilon": 0.5})
    for _ in range(40):
        run.iterate()
    rollout = run.collector.collect(run.step)
    choices, values, _, _ = run.agent(rollout.inputs, rollout.first_state)
    assert choices.likeliest()[0, 0].tolist() == [1, 2, 1]
    assert values.mean().item() == pytest.approx(PAYS.max(axis=1).sum(), abs=0.05)
    assert rollout.actions[..., 2].max() == 1  # its third choice does not exist


@pytest.mark.parametrize("core", ["mlp", "gru", "transformer"])
def test_pqn_remembers_with_a_core_that_can(core):
    model, args = CORES[core]
    settings = {"width": 32, "num_envs": 24, "rollout_steps": 6, "minibatches": 1, "epochs": 2}
    run = trainer(
        env="toys:Recall-v0",
        algo="pqn",
        model=model,
        model_args=args,
        learning_rate=1e-2,
        algo_args={"temperature": 0.1, "epsilon": 0.02},
        **settings,
    )
    returns = []
    while len(returns) < 60 and sum(returns[-10:]) / 10 <= 0.9:
        returns.append(run.iterate()["episode/return"])
    assert sum(returns[-10:]) / 10 == pytest.approx(0.5 if core == "mlp" else 1, abs=0.1)


def test_pqn_refuses_continuous_actions():
    with pytest.raises(ValueError, match="pqn needs actions that it can list"):
        trainer(env="Pendulum-v1", algo="pqn")
