"""Tiny envs with answers known on paper, and the classes that a user might plug in."""

import copy
import inspect
import os
import signal
import time
from pathlib import Path

import gymnasium as gym
import numpy as np
import torch
from gymnasium import spaces

from endless_hero import models
from endless_hero.train.config import check_settings, make_config
from endless_hero.train.hardware.ranks import Ranks
from endless_hero.train.runs.assembling import make_trainer

# For a process that a test starts: it must find the toys.
_PATHS = [str(Path(__file__).parent), *filter(None, [os.environ.get("PYTHONPATH")])]
CHILD_ENV = {**os.environ, "PYTHONPATH": os.pathsep.join(_PATHS)}
WINDOW = 5
# Every built-in core, with a short window if it has one, and then the arguments that change a core.
CORES = {
    name: (name, {"window": WINDOW} if "window" in inspect.signature(core).parameters else {})
    for name, core in models.CORES.items()
} | {
    "stacked": ("mlp", {"frames": 4}),
    "gated": ("transformer", {"window": WINDOW, "gating": True}),
}
# A run that takes about a second, with episodes that end and a ladder that moves.
SMALL = {
    "obs_type": "vector",
    "width": 16,
    "num_envs": 4,
    "rollout_steps": 16,
    "steps": 640,
    "options": {"song_rows": 2},
    "curriculum_args": {"window": 3, "promote_at": 0.0, "demote_at": -1.0},
    "eval_episodes": 2,
    "interim_episodes": 2,
    "gif": False,
    "wandb": "disabled",
    "device": "cpu",
}


def trainer(**settings):
    return make_trainer(make_config(check_settings({"device": "cpu", **settings})), Ranks())


def next_batch(trainer):
    return trainer.learner.make_batch(trainer.collector.collect(trainer.step))


class Counter(gym.Env):
    """Shows its step count, pays `reward` a step, and ends after `length` steps."""

    observation_space = spaces.Box(0, 100, (1,))
    action_space = spaces.Discrete(2)

    def __init__(self, length=3, ending="truncated", reward=1.0):
        self.length, self.ending, self.reward = length, ending, reward

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.time, self.length = 0, (options or {}).get("length", self.length)
        return np.zeros(1, np.float32), {}

    def step(self, action):
        self.time += 1
        over = self.time == self.length
        ends = over and self.ending == "terminated", over and self.ending == "truncated"
        return np.full(1, self.time, np.float32), self.reward, *ends, {}


class Recall(gym.Env):
    """Shows one of two cues, then blanks, and pays for naming the cue on the fourth step."""

    observation_space = spaces.Discrete(3, start=5)
    action_space = spaces.Discrete(2, start=1)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.cue, self.time = int(self.np_random.integers(1, 3)), 0
        return 5 + self.cue, {}

    def step(self, action):
        self.time += 1
        return 5, float(self.time == 4 and action == self.cue), self.time == 4, False, {}


class AnySpaces(gym.Env):
    OBSERVATIONS = (
        spaces.Box(-1, 1, (2, 3), np.float64),
        spaces.Box(0, 255, (25, 31, 3), np.uint8),
        spaces.Box(0, 9, (), np.int32),
        spaces.Discrete(4, start=-2),
        spaces.MultiDiscrete([[3, 2], [4, 300]], start=[[-1, 0], [5, 0]]),
        spaces.MultiBinary([2, 2]),
        spaces.Tuple([spaces.Discrete(3, start=-1), spaces.Box(-1, 1, (2,))]),
        spaces.Dict(
            view=spaces.Box(0, 255, (25, 31, 3), np.uint8),
            mission=spaces.Text(5),
            inner=spaces.Tuple([spaces.Discrete(4), spaces.Dict(keys=spaces.MultiBinary(2))]),
        ),
        spaces.Dict(path=spaces.Sequence(spaces.Discrete(2))),
        spaces.Text(5),
    )
    ACTIONS = (
        spaces.Discrete(3, start=-1),
        spaces.MultiDiscrete([[2, 5], [3, 1]], start=[[1, -2], [0, 7]]),
        spaces.MultiBinary([2, 3]),
        spaces.Box(np.float32([[0, -np.inf]]), np.float32([[0.1, 3]])),
        spaces.Tuple([spaces.Discrete(2)]),
    )

    def __init__(self, observations, actions):
        self.observation_space, self.action_space = (
            self.OBSERVATIONS[observations],
            self.ACTIONS[actions],
        )

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return self.observation_space.sample(), {}

    def step(self, action):
        assert action in self.action_space
        return self.observation_space.sample(), 1.0, bool(self.np_random.random() < 0.2), False, {}


class Thrifty(gym.Env):
    """Pays for matching what it shows. With `reuse`, all that it returns is written in place."""

    observation_space = spaces.Dict(goal=spaces.Box(2, 6, (1,)), time=spaces.MultiDiscrete([4]))
    action_space = spaces.Box(2, 6, (1,))

    def __init__(self, reuse=False):
        self.hand_out = (lambda outcome: outcome) if reuse else copy.deepcopy
        self.shown = {"goal": np.zeros(1, np.float32), "time": np.zeros(1, int)}
        self.reward, self.info = np.zeros(()), {"goals": [], "last": np.zeros(1)}

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.shown["goal"][:], self.shown["time"][:] = self.np_random.uniform(2, 6), 0
        self.info["goals"].clear()
        return self.hand_out((self.shown, {}))

    def step(self, action):
        self.reward[()] = -abs(action - self.shown["goal"]).item()
        self.info["goals"].append(self.shown["goal"].item())
        self.info["last"][:] = self.shown["goal"][:] = self.np_random.uniform(2, 6)
        self.shown["time"] += 1
        return self.hand_out(
            (self.shown, self.reward, False, self.shown["time"][0] == 3, self.info)
        )


for toy in (Counter, Recall, AnySpaces, Thrifty):
    gym.register(f"{toy.__name__}-v0", toy)


def is_learning(inputs):
    """check_core takes a gradient too, but in doubles."""
    return torch.is_grad_enabled() and inputs.dtype != torch.float64


class RunningSum(torch.nn.Module):
    """A user's core."""

    def __init__(self, width, decay=1.0):
        super().__init__()
        self.width, self.decay = width, decay

    def initial_state(self, batch):
        return (torch.zeros(batch, self.width),)

    def forward(self, inputs, state, starts):
        (total,), outputs = state, []
        for step, start in zip(inputs, starts, strict=True):
            total = self.decay * total * ~start[:, None] + step
            outputs.append(total)
        return torch.stack(outputs), (total,)


class Unforgetting(RunningSum):
    """A user's core that ignores starts."""

    def forward(self, inputs, state, starts):
        return super().forward(inputs, state, starts & False)


class Numbered:
    """A user's scheduler: it tags every episode, and keeps the results."""

    def __init__(self):
        self.proposed, self.results = 0, []

    def __len__(self):  # so that it starts out false, as a scheduler with an empty buffer would
        return len(self.results)

    def tasks(self):
        return [{"task_id": 0, "max_steps": 5}]

    def propose(self, step, rng):
        self.proposed += 1
        return {"task_id": self.proposed, "max_steps": int(rng.integers(5, 40))}

    def record(self, result):
        self.results.append(result)

    def metrics(self):
        return {"proposed": self.proposed}

    def state_dict(self):
        return {"proposed": self.proposed}

    def load_state_dict(self, state):
        self.proposed = state["proposed"]


class Masher:
    """A user's policy."""

    def __init__(self, envs):
        self.shape = envs.action_space.shape

    def __call__(self, observations, starts):
        print("users print things")
        return np.ones(self.shape, int)


class Saboteur(RunningSum):
    """A core that notes each start of learning in a file, and may then fail in some way."""

    def __init__(self, width, log, name, fault="none"):
        super().__init__(width)
        self.log, self.name, self.fault, self.noted = Path(log), name, fault, False

    def forward(self, inputs, state, starts):
        if is_learning(inputs) and not self.noted:
            self.noted, first = True, not self.log.exists() or self.name not in self.log.read_text()
            with self.log.open("a") as file:
                print(self.name, os.environ.get("TOY_NODE", ""), file=file)
            if self.fault == "raise":
                raise RuntimeError("=1+1 is no way to learn")
            if self.fault == "die" or (self.fault == "die once" and first):
                os.kill(os.getpid(), signal.SIGKILL)
            if self.fault == "hang once" and first:
                time.sleep(600)
        return super().forward(inputs, state, starts)


class Witness(torch.nn.Module):
    """A core that writes down its weight whenever it learns, in a file for each rank."""

    def __init__(self, width, folder):
        super().__init__()
        self.gain = torch.nn.Parameter(torch.ones(()))
        self.path = Path(folder, f"rank-{os.environ.get('RANK')}.txt")

    def initial_state(self, batch):
        return ()

    def forward(self, inputs, state, starts):
        if is_learning(inputs):
            with self.path.open("a") as file:
                print(self.gain.item(), file=file)
        return self.gain * inputs, state
