import json

import numpy as np
import pytest

from endless_hero import suite
from endless_hero.bots import Guesser, Oracle
from endless_hero.suite import protocol
from endless_hero.suite.results import read_entrants

BUDGET, GAP, GAMES = 4_096, 1_024, 64


@pytest.fixture(autouse=True)
def small_budget(monkeypatch):
    monkeypatch.setitem(protocol.TIERS, "quick", protocol.Tier(BUDGET, (0,)))
    monkeypatch.setattr(protocol, "EXAM_GAP", GAP)
    monkeypatch.setattr(protocol, "TWIN_STEPS", 256)


def knowing(longest):
    """Makes policies that are flawless on riffs of up to `longest()` rows, and guess on others."""

    def make(envs):
        rows = envs.batch.plans[0].named["riff_length"]
        return (Oracle if rows <= longest() else Guesser)(envs)

    return make


def spend(envs, more=0):
    """Returns the rung of each episode that ended, with the reach at that time."""
    envs.reset()
    played, mode = [], envs.metadata["autoreset_mode"].name
    while envs.steps_taken < envs.budget + more:
        *_, terminated, _, info = envs.step(np.zeros((envs.num_envs, 5), int))
        if terminated.any():
            rungs = info.get("final_info", info)["task_id"][terminated]
            played += [(rung, envs.reach) for rung in rungs.tolist()]
            if mode == "DISABLED":
                envs.reset(options={"reset_mask": terminated})
    return played


@pytest.mark.parametrize("mode", ["next_step", "same_step", "disabled"])
def test_it_climbs_as_the_policy_learns(mode):
    envs = suite.SkillEnv("recall", GAMES, autoreset_mode=mode)
    envs.examine(make_policy=knowing(lambda: 1 if envs.steps_taken < 2 * GAP else 3))
    played = spend(envs)
    result = envs.result()
    assert [(step // GAP, size) for step, size in result["passes"]] == [(1, 1), (2, 2), (2, 3)]
    assert result["reach"] == 3 and abs(result["carry"]) < 0.2
    assert all(rung <= reach for rung, reach in played)
    assert {rung for rung, reach in played[-100:]} == {0, 1, 2, 3}  # lengths stay unpredictable


def test_what_is_learnt_past_the_budget_does_not_count():
    envs = suite.SkillEnv("recall", GAMES)
    envs.examine(make_policy=knowing(lambda: 2 + 5 * (envs.steps_taken > BUDGET + GAMES)))
    spend(envs, more=2 * GAP)
    assert envs.result()["reach"] == 2 and envs.result()["steps"] < BUDGET + GAMES


def test_a_policy_that_has_solved_a_skill_is_held_back_by_the_budget_alone():
    envs = suite.SkillEnv("hold", GAMES)
    envs.examine(Oracle)
    spend(envs)
    assert 4 <= envs.result()["reach"] < 16 and envs.result()["carry"] == 1


def test_neighbouring_seeds_share_no_song_and_one_seed_repeats():
    first, again, second = (
        set(suite.SkillEnv("recall", seed=seed).reset()[1]["song_seed"]) for seed in (0, 0, 1)
    )
    assert first == again and not first & second


def test_results_are_saved_once_and_gathered_by_name_and_settings(tmp_path):
    for twin in False, True:
        envs = suite.SkillEnv("recall", GAMES, seed=7, twin=twin)
        envs.examine(Guesser)
        spend(envs)
        path = envs.save(tmp_path, "mine", settings={"rate": 1}, parameters=5)
    before = path.read_bytes()
    with pytest.raises(ValueError, match="already has mine's result on recall for seed 7"):
        envs.save(tmp_path, "mine", settings={"rate": 1})
    assert path.read_bytes() == before and json.loads(before)["format"] == 1
    (entrant,) = read_entrants([tmp_path])
    assert entrant.reach("recall") == [0] and entrant.twins["recall"][7]["twin"] == 1
    envs.save(tmp_path, "mine", settings={"rate": 2})
    assert len(read_entrants([tmp_path])) == 2


def test_misuse_is_named(tmp_path):
    envs = suite.SkillEnv("recall", 2)
    with pytest.raises(ValueError, match="fixes the options, so not lanes"):
        envs.reset(options={"lanes": 1})
    envs.reset()
    with pytest.raises(ValueError, match=r"call examine\(policy\) first"):
        envs.step(envs.action_space.sample())
    with pytest.raises(ValueError, match="only 0 of the budget's 4,096 steps"):
        envs.save(tmp_path / "new", "mine")
    assert not (tmp_path / "new").exists()
    with pytest.raises(ValueError, match="tier must be"):
        suite.SkillEnv("recall", tier="short")


def test_stable_baselines3_takes_it_only_with_autoreset_disabled():
    pytest.importorskip("stable_baselines3")
    from endless_hero.envs.sb3 import HeroVecEnv

    with pytest.raises(ValueError, match='autoreset_mode="disabled"'):
        HeroVecEnv(suite.SkillEnv("recall"))
    envs = suite.SkillEnv("recall", 3, autoreset_mode="disabled")
    envs.examine(Oracle)
    adapted = HeroVecEnv(envs)
    adapted.reset()
    assert sum(adapted.step(np.zeros((3, 5), int))[2].sum() for _ in range(10)) == 3
    assert envs.steps_taken == 30
