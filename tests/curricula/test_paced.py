"""`paced` against simulated learners, and its routes through our games."""

import gymnasium as gym
import numpy as np
import pytest
from learners import teach

from endless_hero import ENV_IDS
from endless_hero.curricula import CurriculumWrapper, Paced, VectorCurriculumWrapper
from endless_hero.modes.registry import REGISTERED
from endless_hero.simulation.episode_plans import make_plan

LEVELS = {"level": [1, 61, 1]}


def levels(proposed):
    return [options["level"] for options in proposed]


class Reacher:
    """Knows every level up to its own, and learns only those within `reach` of that."""

    def __init__(self, level, reach):
        self.level, self.reach, self.practice = level, reach, 0

    def __call__(self, options):
        if self.level < options["level"] <= self.level + self.reach:
            self.practice += 1
            if self.practice == 40:
                self.level, self.practice = options["level"], 0
        return float(options["level"] <= self.level)


def test_an_able_learner_is_taken_up_in_doubling_strides():
    paced = Paced(ranges={"level": [1, 61, 1]}, review_share=0)
    proposed = levels(teach(paced, lambda options: 1.0, 100))
    assert list(dict.fromkeys(proposed)) == [1, 21, 61] and proposed.index(61) == 32


def test_it_shortens_a_stride_that_is_too_long_and_still_arrives():
    paced, learner = Paced(ranges=LEVELS, patience_steps=128), Reacher(1, 3)
    tried = list(dict.fromkeys(levels(teach(paced, learner, 12_000))))
    assert tried[:5] == [1, 21, 11, 6, 3]
    assert learner.level == 61


def test_a_long_stall_shortens_the_stride_before_any_rung_is_given_up():
    paced = Paced(ranges=LEVELS, stall_episodes=200)
    assert list(dict.fromkeys(levels(teach(paced, Reacher(1, 3), 3_000))))[:5] == [1, 21, 11, 6, 3]


@pytest.mark.parametrize("seed", range(5))
def test_luck_at_a_coin_toss_passes_nothing(seed):
    paced, coin = Paced(ranges=LEVELS), np.random.default_rng(seed)
    assert set(levels(teach(paced, lambda options: float(coin.random() < 0.55), 3_000))) == {1}


def test_it_reviews_most_what_is_being_forgotten():
    paced = Paced(ranges=LEVELS, review_share=0.3)
    teach(paced, lambda options: 1.0, 200)
    before = levels(teach(paced, lambda options: 1.0, 2_000))
    after = levels(teach(paced, lambda options: float(options["level"] != 1), 2_000))
    assert before.count(1) == pytest.approx(before.count(21), rel=0.25)
    assert after.count(1) > 8 * after.count(21) > 0
    assert paced.metrics()["forgotten"] == 1


def test_it_goes_back_down_when_the_learner_loses_its_foothold():
    paced = Paced(ranges=LEVELS, patience_steps=128)
    teach(paced, lambda options: 1.0, 200)
    assert paced.metrics()["stage"] == 60
    assert max(levels(teach(paced, Reacher(1, 0), 2_000))[-500:]) == 2


def test_a_mark_that_cannot_be_reached_does_not_keep_it_from_the_target():
    paced = Paced(ranges={"level": [1, 3]}, stall_episodes=200)
    assert levels(teach(paced, lambda options: 0.5, 1_500))[-50:].count(3) > 15


def test_an_agent_that_scores_well_is_held_to_more():
    paced = Paced({"mode": "blind", "hidden_steps": 20}, patience_steps=128)
    assert paced.pass_at == 0.45
    teach(paced, lambda options: 1.0 if options["hidden_steps"] == 2 else 0.6, 500)
    assert paced.pass_at == 0.75 and paced.tasks()[paced.rung]["hidden_steps"] < 10


def test_a_target_inside_a_range_ends_it():
    assert Paced({"level": 3, "wind": 1}, LEVELS).tasks() == [
        {"level": level, "wind": 1} for level in (1, 2, 3)
    ]


@pytest.mark.parametrize("env", ENV_IDS)
def test_every_id_has_a_playable_route_that_ends_at_its_target(env):
    paced = Paced({"difficulty": "expert"})
    paced.set_game(ENV_IDS[env])
    plans = [make_plan(ENV_IDS[env], rung).rules for rung in paced.tasks()]
    target = make_plan(ENV_IDS[env], {"difficulty": "expert"}).rules
    assert len(plans) > 2 and plans[-1] == target != plans[0]
    size = REGISTERED[ENV_IDS[env]["mode"]].size
    assert not size or ENV_IDS[env].get("endless") or size.option in paced.tasks()[0]


def test_a_route_skips_what_the_target_rules_out_and_leaves_jitter_to_the_end():
    rungs = Paced({"mode": "blind", "hidden_steps": 8, "curtain_steps": 6, "jitter": 2}).tasks()
    pairs = [(rung["hidden_steps"], rung["jitter"]) for rung in rungs]
    assert pairs == [(6, 0), (7, 0), (8, 0), (8, 1), (8, 2)]


def test_a_route_to_a_far_target_is_short_and_ends_with_the_targets_own_list():
    rungs = Paced({"mode": "blind", "hidden_steps": [900, 1_000]}).tasks()
    assert len(rungs) < 80 and rungs[-1]["hidden_steps"] == [900, 1_000]


@pytest.mark.parametrize("kind", ["single", "vector_entry_point", "sync"])
def test_a_wrapper_tells_it_the_game(kind):
    paced, game = Paced({"hidden_steps": 5}), {"id": "BlindHero-v0", "obs_type": "vector"}
    if kind == "single":
        env = CurriculumWrapper(gym.make(**game), paced)
    else:
        env = VectorCurriculumWrapper(gym.make_vec(**game, vectorization_mode=kind), paced)
    env.reset(seed=0)
    assert paced.tasks() == [{"hidden_steps": delay} for delay in (2, 3, 4, 5)]
