import copy
import pickle
import subprocess
import sys

import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from pettingzoo.test import parallel_api_test, parallel_seed_test

from endless_hero.duel import parallel_env
from endless_hero.duel.rules import ATTACK, GAUGES
from endless_hero.engine.draw.vectors import BAR_PLANES, DARK, NOTE, SLOTS, VECTOR_SIZE, VERDICT
from endless_hero.engine.records import LANE_BITS
from endless_hero.envs.export import export_chart
from endless_hero.envs.single import HeroEnv

FIRST, SECOND = PLAYERS = "player_0", "player_1"
CELLS = BAR_PLANES * SLOTS


class Duel:
    """Two flawless players on one note a row, who press whatever more they are told."""

    def __init__(self, obs_type="vector", **options):
        options = {"density": 1.0} | options
        self.env = parallel_env(obs_type=obs_type, action_type="discrete", **options)
        self.seen, self.infos = self.env.reset(seed=3)

    def step(self, *more):
        actions = {
            player: int(self.infos[player]["ground_truth"] @ LANE_BITS) | extra
            for player, extra in zip(PLAYERS, more or (0, 0), strict=True)
        }
        self.seen, self.rewards, *_, self.infos = self.env.step(actions)

    def until_hits(self, hits):
        while self.infos[FIRST]["hits"] < hits:
            self.step()
        return self

    def gauge(self, player, name):
        return self.seen[player][VECTOR_SIZE + GAUGES.index(name)]

    def is_dark(self, player):
        return NOTE not in self.seen[player][:CELLS] and self.seen[player][SLOTS - 1] == DARK


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("mode", ["hero", "blind"])
@pytest.mark.parametrize("obs_type", ["vector", "rgb", "grayscale"])
def test_it_passes_pettingzoos_api_and_seed_tests(mode, obs_type):
    def make():
        return parallel_env(mode=mode, obs_type=obs_type, song_rows=8)

    parallel_api_test(make())
    parallel_seed_test(make)
    observations, _ = make().reset()
    assert all(observations[player] in make().observation_space(player) for player in PLAYERS)


@pytest.mark.parametrize("obs_type", ["vector", "rgb"])
def test_until_an_attack_each_side_sees_the_solo_game(obs_type):
    duel = Duel(obs_type, mode="blind")
    solo = HeroEnv(
        obs_type=obs_type, action_type="discrete", mode="blind", density=1.0, song_rows=64
    )
    seen, info = solo.reset(seed=3)
    for _ in range(150):
        assert all(np.array_equal(own[: len(seen)], seen) for own in duel.seen.values())
        seen, *_, info = solo.step(int(info["ground_truth"] @ LANE_BITS))
        duel.step()
    assert duel.infos[SECOND]["score"] == info["score"] > 0


def test_ten_hits_in_a_row_earn_an_attack_that_a_mistake_does_not_take_away():
    duel = Duel().until_hits(9)
    duel.step(ATTACK, 0b111)
    assert not duel.is_dark(SECOND)
    duel.until_hits(10).step(0b111, 0)
    assert [duel.gauge(player, "armed") for player in PLAYERS] == [1, 0]
    assert [duel.gauge(player, "rival_armed") for player in PLAYERS] == [0, 1]


@pytest.mark.parametrize(("hits", "seconds"), [(10, 2), (20, 3), (45, 4)])
@pytest.mark.parametrize("rate", [20, 60])
def test_the_dark_lasts_a_second_for_each_step_of_the_rivals_multiplier(hits, seconds, rate):
    duel = Duel(steps_per_second=rate).until_hits(hits)
    assert duel.gauge(FIRST, "rival_multiplier") == seconds / 4
    duel.step(ATTACK, 0)
    assert duel.gauge(SECOND, "dark") == duel.gauge(FIRST, "rival_dark") == seconds / 4
    steps = 0
    while duel.is_dark(SECOND):
        assert not duel.is_dark(FIRST)
        assert np.array_equal(*(own[CELLS:VERDICT] for own in duel.seen.values()))  # the bars
        duel.step(ATTACK, 0)
        steps += 1
    assert steps == seconds * rate


def test_nothing_is_earned_against_a_rival_in_the_dark():
    duel = Duel(bpm=300).until_hits(30)
    duel.step(ATTACK, 0)
    duel.until_hits(60)
    assert duel.is_dark(SECOND) and not duel.gauge(FIRST, "armed")


def test_attacks_on_one_step_both_land():
    duel = Duel().until_hits(10)
    duel.step(ATTACK, ATTACK)
    assert duel.is_dark(FIRST) and np.array_equal(*duel.seen.values())


@pytest.mark.parametrize("mode", ["hero", "blind"])
@pytest.mark.parametrize("obs_type", ["vector", "rgb"])
def test_a_row_that_was_never_lit_does_not_leak_and_is_not_called_known(mode, obs_type):
    duel = Duel(obs_type, mode=mode).until_hits(30)
    duel.step(ATTACK, 0)
    twin = copy.deepcopy(duel)
    # Row 33 is the first to come onto the highway in the dark.
    twin.env.arena.rival.games[["flipped_row", "flipped_lanes"]] = 33, 0b111
    known = []
    while duel.infos[SECOND]["hits"] < 34:
        assert np.array_equal(duel.seen[SECOND], twin.seen[SECOND])
        if duel.infos[SECOND]["ground_truth"].any():
            known.append(duel.infos[SECOND]["ground_truth_known"])
        assert duel.infos[FIRST]["ground_truth_known"]
        duel.step()
        twin.step()
    assert known == [True, True, True, False]


def test_a_picture_shows_the_gauges_as_bars_below_it():
    duel = Duel("grayscale").until_hits(10)
    duel.step(ATTACK, 0)
    bars = duel.seen[SECOND][84::2, :, 0]
    assert (bars == 255).sum(axis=1).tolist() == [84, 42, 42, 0, 42, 0, 71]


def test_rewards_sum_to_zero_and_add_up_to_the_lead():
    duel, total = Duel(song_rows=12), 0
    duel.until_hits(10).step(0b100, 0)
    assert duel.rewards == {FIRST: -1, SECOND: 1}
    while duel.env.agents:
        total += duel.rewards[FIRST]
        duel.step()
        assert duel.rewards[FIRST] == -duel.rewards[SECOND]
    first, second = duel.infos.values()
    assert (first["score"], first["rival_score"], total) == (110, 140, -3)
    assert [(own["outcome"], own["success"]) for own in (first, second)] == [(-1, False), (1, True)]
    with pytest.raises(ResetNeeded):
        duel.step()


def test_a_pickled_duel_goes_on_identically():
    duel = Duel().until_hits(10)
    duel.step(ATTACK, 0)
    twin = pickle.loads(pickle.dumps(duel.env))
    for _ in range(60):
        actions = {FIRST: 1, SECOND: ATTACK}
        np.testing.assert_equal(duel.env.step(actions), twin.step(actions))


def test_both_play_one_song_file_and_the_dark_covers_it(tmp_path):
    (tmp_path / "notes.chart").write_text(export_chart(options={"density": 1.0}))
    duel = Duel(song=tmp_path / "notes.chart").until_hits(10)
    assert np.array_equal(*duel.seen.values())
    duel.step(0, ATTACK)
    assert duel.is_dark(FIRST) and not duel.is_dark(SECOND)


@pytest.mark.parametrize(
    "options",
    [{"mode": ["hero", "echo"]}, {"endless": True}, {"can_fail": True}, {"reward_hit": 2}],
)
def test_options_that_a_duel_cannot_take_are_refused(options):
    message = f"a duel cannot take {next(iter(options))}="
    with pytest.raises(ValueError, match=message):
        parallel_env(**options)
    with pytest.raises(ValueError, match=message):
        parallel_env().reset(options=options)


def test_bad_actions_and_typos_are_named():
    env = parallel_env()
    with pytest.raises(ValueError, match="did you mean 'lanes'"):
        env.reset(options={"lane": 3})
    env.reset()
    with pytest.raises(ValueError, match="one each for player_0 and player_1"):
        env.step({FIRST: [0] * 6})
    with pytest.raises(ValueError, match="six entries"):
        env.step(dict.fromkeys(PLAYERS, (0,) * 5))


def test_the_large_picture_shows_both_views_and_the_dark():
    duel = Duel(render_mode="debug_rgb_array").until_hits(10)
    duel.step(ATTACK, 0)
    own, rival, truth = (panel[200:440, 190:290] for panel in np.hsplit(duel.env.render(), 3))
    assert np.array_equal(own, truth) and np.median(rival) < 10 < np.median(own)


def test_a_duel_against_bots_needs_no_pettingzoo_torch_or_pygame():
    code = """
import sys, gymnasium, endless_hero, endless_hero.duel
sys.modules["pettingzoo"] = None
env = gymnasium.make("DuelHero-v0")
env.reset(), env.step([0] * 6)
assert not {"torch", "pygame", "wandb"} & sys.modules.keys()
endless_hero.duel.parallel_env()
"""
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "needs PettingZoo: pip install pettingzoo" in ran.stderr
