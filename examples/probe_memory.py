"""How well can the notes to come be read from an agent's memory, and how long before they are due?

A linear probe learns to read, from the hidden state on one step, which lanes a later row has. It is
scored on other songs, beside a probe that reads the observation. The plot is probe.png.

    python examples/probe_memory.py [RUN]

RUN is a run, or a shipped agent, that has memory and reads vectors.
"""

import sys

import gymnasium as gym
import numpy as np
import torch
from matplotlib.figure import Figure

from endless_hero import Driver
from endless_hero.train import load_agent

HIDDEN_STEPS, LOOK_AHEAD = 12, 30
OPTIONS = {"difficulty": "expert", "hidden_steps": HIDDEN_STEPS, "song_rows": 256}


def record(agent, seed, games, steps):
    """Memories, observations and the lanes that are due, each as time x game x numbers."""
    arguments = agent.env_args | OPTIONS | {"can_fail": False}  # so that no song ends early
    envs = gym.make_vec("BlindHero-v0", games, **arguments)
    driver, (observations, info) = Driver(agent, envs), envs.reset(seed=seed)
    rows = []
    for _ in range(steps):
        actions = driver.act(observations)
        memory = torch.cat([part.flatten(1) for part in agent.state], dim=1).numpy()
        rows.append((memory, observations, info["ground_truth"]))
        observations, rewards, terminated, truncated, info = envs.step(actions)
        driver.observe(rewards, terminated, truncated)
    return [np.stack(column) for column in zip(*rows, strict=True)]


def examples(features, due, ahead):
    """Only steps that have a row due so many steps later: what it holds is asked, not when."""
    features, due = features[: len(due) - ahead], due[ahead:]
    has_row = due.any(axis=-1)
    return np.c_[features[has_row], np.ones(has_row.sum())], due[has_row]


def share_read(training, testing, ahead):
    """The share of rows in which a ridge regression gets every lane right."""
    inputs, lanes = examples(*training, ahead)
    weights = np.linalg.solve(inputs.T @ inputs + 0.1 * np.eye(inputs.shape[1]), inputs.T @ lanes)
    inputs, lanes = examples(*testing, ahead)
    return ((inputs @ weights > 0.5) == lanes).all(axis=1).mean()


def main(run="blind-agent", games=32, steps=500):
    agent = load_agent(run)
    if agent.env_args.get("obs_type") != "vector" or not agent.state:
        raise SystemExit(f"{run} must have memory and read vectors")
    *training, training_due = record(agent, 0, games, steps)
    *testing, testing_due = record(agent, games, games, steps)
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes, curves = figure.subplots(), {}
    for name, own, unseen in zip(("hidden state", "observation"), training, testing, strict=True):
        data = (own, training_due), (unseen, testing_due)
        curves[name] = [share_read(*data, ahead) for ahead in range(LOOK_AHEAD)]
        axes.plot(np.arange(LOOK_AHEAD) + 1, 100 * np.array(curves[name]), ".-", label=name)
    axes.axvspan(0, HIDDEN_STEPS, color="0.9", label="the row is hidden")
    axes.set(xlabel="steps until the row is due", ylabel="rows read exactly, %")
    axes.set(xlim=(LOOK_AHEAD + 1, 0), ylim=(0, 103), title=f"Linear probes of {run}")
    axes.legend(loc="center right")
    figure.savefig("probe.png")
    print("Plot: probe.png")
    return curves


if __name__ == "__main__":
    main(*sys.argv[1:2])
