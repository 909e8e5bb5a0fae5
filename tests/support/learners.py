"""Simulated learners, whose right curriculum is known."""

import numpy as np

from endless_hero.curricula import EpisodeResult


def result(options, score, value_error=None):
    return EpisodeResult(options, None, {"accuracy": score}, 0.0, 1, value_error)


def teach(scheduler, learner, episodes, rng=None, first_step=0):
    """The options of each episode. `learner` maps options to a score, also used as value error."""
    rng, proposed = rng or np.random.default_rng(0), []
    for step in range(first_step, first_step + episodes):
        proposed.append(options := scheduler.propose(step, rng))
        score = learner(options)
        scheduler.record(result(options, score, score))
    return proposed


class Climber:
    """Learns a level only by practising it, and only once it is good at the one before."""

    def __init__(self, levels):
        self.skill = [1.0] + [0.0] * levels

    def __call__(self, options):
        level = options["level"]
        if self.skill[level - 1] > 0.75:
            self.skill[level] += 0.02 * (1 - self.skill[level])
        return self.skill[level]


def thrifty(result):
    """A user's metric."""
    return result.episode_return / result.length
