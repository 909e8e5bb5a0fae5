"""Generalised advantage estimation."""

import numpy as np

from endless_hero.train.algorithms.rollout import Outcomes


def estimate_advantages(outcomes: Outcomes, gamma: float, gae_lambda: float) -> np.ndarray:
    """Where an episode ends, by termination or truncation, nothing flows back from the next one."""
    ends, values = outcomes.ends, outcomes.values
    # delta[t] = r[t] + gamma V[t+1] - V[t]
    next_values = np.where(ends, outcomes.final_values, values[1:])
    advantages = outcomes.rewards + gamma * next_values - values[:-1]
    if gamma * gae_lambda:
        for time in reversed(range(len(advantages) - 1)):
            # A[t] = delta[t] + gamma lambda A[t+1]
            advantages[time] += gamma * gae_lambda * ~ends[time] * advantages[time + 1]
    return advantages
