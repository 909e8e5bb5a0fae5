"""Cases worked out on paper. At easy, row i is due on step 24 + 8i, give or take one."""

import itertools
from collections import Counter

import numpy as np
import pytest
from play import IDS, due_lanes, due_rows, make, play_out, scripted

ONE_LANE = {"lanes": 1, "density": 1.0}


def final(env_id, strikes, **options):
    return play_out(make(env_id, **options), scripted(strikes))[-1][4]


@pytest.mark.parametrize(
    ("step", "hits", "wrong"), [(22, 0, 0), (23, 1, 0), (25, 1, 0), (26, 0, 1), (30, 0, 1)]
)
def test_a_strike_is_inert_before_the_song_a_hit_in_the_window_and_wrong_after(step, hits, wrong):
    info = final("Hero-v0", {step: 1}, song_rows=2, **ONE_LANE)
    assert (info["hits"], info["wrong"], info["misses"]) == (hits, wrong, 2 - hits)


def test_lanes_beyond_lanes_are_inert():
    info = final("Hero-v0", {24: 31}, song_rows=1, **ONE_LANE)
    assert (info["hits"], info["wrong"]) == (1, 0)


def test_the_multiplier_rises_every_ten_hits_up_to_four():
    info = play_out(make(song_rows=45, **ONE_LANE))[-1][4]
    assert info["score"] == 10 * 10 + 10 * 20 + 10 * 30 + 15 * 40


def test_twenty_five_misses_empty_the_meter():
    steps = play_out(make(**ONE_LANE), scripted({}))
    assert len(steps) - 1 == 24 + 24 * 8 + 1
    assert steps[-1][2] and (steps[-1][4]["misses"], steps[-1][4]["notes"]) == (25, 32)


@pytest.mark.parametrize(("stray_strikes", "cleared"), [(4, 1), (5, 0)])
def test_a_phrase_clears_at_exactly_pass_accuracy(stray_strikes, cleared):
    strikes = {24 + 8 * row: 1 for row in range(16)} | {
        28 + 8 * row: 1 for row in range(stray_strikes)
    }
    assert final("Endless-Hero-v0", strikes, **ONE_LANE)["progress"] == cleared


def test_mashing_cannot_raise_accuracy():
    info = play_out(make(can_fail=False), lambda step, info: 31)[-1][4]
    assert info["hit_rate"] == 1 and info["accuracy"] < 0.05 and not info["success"]


def test_endless_hero_speeds_up_to_one_step_a_row():
    dues = list(due_rows("Endless-Hero-v0", target_progress=12, **ONE_LANE))
    assert np.diff(dues[::16]).tolist()[:11] == [128, 115, 103, 89, 77, 64, 51, 39, 25, 16, 16]


def test_endless_blind_leaves_one_gap_at_each_boundary():
    gaps = np.diff(list(due_rows("Endless-BlindHero-v0", target_progress=4, **ONE_LANE))).tolist()
    assert gaps[:63] == ([8] * 15 + [16]) * 3 + [8] * 15


def test_the_generator_draws_rows_uniformly_and_independently():
    rows = due_rows("Hero-v0", difficulty="expert", song_rows=20_000)
    counts = Counter(rows.values())
    assert len(rows) == pytest.approx(18_000, abs=150)
    assert len(counts) == 25 and min(counts.values()) > 620 and max(counts.values()) < 820
    repeats = sum(left == right for left, right in itertools.pairwise(rows.values()))
    assert repeats == pytest.approx(18_000 / 25, abs=90)


def test_every_phrase_has_a_note():
    dues = due_rows("Hero-v0", density=0.01, song_rows=16 * 20 + 3)
    assert {(due - 24) // 8 // 16 for due in dues} == set(range(21))


@pytest.mark.parametrize("env_id", IDS)
def test_sixty_steps_a_second_is_the_same_task_at_three_times_the_steps(env_id):
    slow = due_rows(env_id, max_steps=150)
    fast = due_rows(env_id, max_steps=452, steps_per_second=60)
    assert list(fast.values())[:12] == list(slow.values())[:12]
    assert list(fast)[:12] == [3 * due for due in slow][:12]


def test_echo_ignores_strikes_outside_a_response():
    responses = due_rows("EchoHero-v0")
    assert list(responses) == [56, 64, 72]
    noise = dict.fromkeys([*range(1, 55), 58, 60, 62], 7)
    assert final("EchoHero-v0", noise | responses)["success"]


def test_echo_pays_nothing_for_a_step_with_a_wrong_strike_and_ends():
    steps = play_out(make("EchoHero-v0"), scripted({56: 7}))
    _, reward, terminated, _, info = steps[56]
    assert (reward, terminated, info["hits"], info["wrong"]) == (0, True, 0, 2)


def test_endless_echo_asks_for_the_whole_riff_each_round():
    rows = list(due_rows("Endless-EchoHero-v0", difficulty="expert", target_progress=3).values())
    first, second, third = rows[3:]
    assert rows == [first, first, second, first, second, third]


def other_lane(lane):
    return 2 if lane == 1 else 1


def test_mystery_pays_only_new_ground_and_leaves_luck_out():
    first, second, third = due_rows("MysteryHero-v0").values()
    guesses = [other_lane(first), first, other_lane(second), first, second, third]
    steps = play_out(
        make("MysteryHero-v0"), scripted({24 + 8 * bar: lane for bar, lane in enumerate(guesses)})
    )
    assert [steps[24 + 8 * bar][1] for bar in range(6)] == [0, 1, 0, 0, 1, 1]
    info = steps[-1][4]
    assert (info["success"], info["accuracy"], info["notes"], info["wrong"]) == (True, 1, 4, 0)


def test_mystery_takes_only_the_first_strike_in_a_window():
    first = due_rows("MysteryHero-v0")[24]
    assert final("MysteryHero-v0", {23: other_lane(first), 24: first})["progress"] == 0


def test_mystery_allows_what_a_flawless_searcher_needs_at_worst():
    steps = play_out(make("MysteryHero-v0"), scripted({}))
    assert steps[-1][2] and steps[-1][4]["misses"] == (2 * 1 + 1) + (2 * 2 + 1) + (2 * 3 + 1)


@pytest.mark.parametrize("error", ["silence", "chord", "repeat", "found row"])
def test_endless_mystery_ends_on_each_avoidable_error(error):
    first, second, _ = due_rows("MysteryHero-v0").values()
    guesses = {
        "silence": [0],
        "chord": [7],
        "repeat": [other_lane(first)] * 2,
        "found row": [first, other_lane(second), other_lane(first)],
    }[error]
    steps = play_out(
        make("Endless-MysteryHero-v0"),
        scripted({25 + 8 * bar: lane for bar, lane in enumerate(guesses)}),
    )
    assert steps[-1][2] and len(steps) - 1 == 25 + 8 * (len(guesses) - 1)


def test_mystery_truth_is_known_only_once_found_or_deduced():
    first = due_rows("MysteryHero-v0")[24]
    wrong = [lane for lane in (1, 2, 4) if lane != first]
    steps = play_out(make("MysteryHero-v0"), scripted({24: wrong[0], 32: wrong[1], 40: first}))
    assert [steps[due - 1][4]["ground_truth_known"] for due in (24, 32, 40, 48, 56)] == [
        False,
        False,
        True,
        False,
        True,
    ]
    assert due_lanes(steps[39][4]) == first and steps[40][4]["ground_truth_known"]


def test_endless_lights_narrow_and_recede_to_their_floor():
    steps = play_out(make("Endless-SpotlightHero-v0", target_progress=16))
    lit = np.array([step[0][:25] >= 0 for step in steps])
    assert set(lit[:150].sum(axis=1)) == {6} and 5 <= lit[:150].argmax(axis=1).min() < 11
    assert set(lit[-300:].sum(axis=1)) == {2} and lit[-300:].argmax(axis=1).min() == 17
