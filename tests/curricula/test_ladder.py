import json
from collections import Counter

import numpy as np
import pytest

from endless_hero.curricula import EpisodeResult, Ladder


def feed(ladder, accuracy, count, stage=None):
    for _ in range(count):
        options = ladder.stages[ladder.stage if stage is None else stage]
        ladder.record(EpisodeResult(options, 0, {"accuracy": accuracy}, 0.0, 1))
    return ladder.stage


def test_it_promotes_on_a_full_window_at_the_threshold_and_stops_at_the_top():
    ladder = Ladder(window=4, promote_at=0.75)
    assert feed(ladder, 1.0, 3) == 0
    assert feed(ladder, 0.0, 1) == 1
    assert feed(ladder, 0.7, 50) == 1
    assert feed(ladder, 1.0, 50) == 3


def test_it_demotes_on_a_collapse_but_gives_a_new_stage_time():
    ladder = Ladder(window=4, patience=10)
    feed(ladder, 1.0, 8)
    assert feed(ladder, 0.0, 9) == 2
    assert feed(ladder, 0.0, 1) == 1
    assert feed(ladder, 0.0, 99) == 0


def test_earlier_stages_keep_their_share_and_do_not_move_the_ladder():
    ladder, rng = Ladder(window=4, review_share=0.3), np.random.default_rng(0)
    feed(ladder, 1.0, 8)
    assert feed(ladder, 1.0, 99, stage=0) == 2
    mix = Counter(ladder.propose(0, rng)["difficulty"] for _ in range(10_000))
    assert mix == pytest.approx({"easy": 1_500, "medium": 1_500, "hard": 7_000}, abs=150)


@pytest.mark.parametrize(("on_stall", "stage"), [("advance", 2), ("retreat", 0), ("stay", 1)])
def test_a_stage_with_no_new_best_for_long_is_left(on_stall, stage):
    ladder = Ladder(window=2, stall_episodes=10, on_stall=on_stall, stall_rule="record")
    feed(ladder, 1.0, 2)
    for accuracy in (0.3, 0.4, 0.5):  # slow progress is no stall
        assert feed(ladder, accuracy, 9) == 1
    assert feed(ladder, 0.5, 2) == 1
    assert feed(ladder, 0.5, 1) == stage
    assert ladder.metrics()["stalls"] == (stage != 1)


def episodes_until_a_stall(scores, **args):
    ladder = Ladder(promote_at=0.95, stall_episodes=1_000, **args)
    return next((n for n, score in enumerate(scores, 1) if feed(ladder, score, 1)), None)


@pytest.mark.parametrize("creep", [0, 1e-6])
def test_a_noisy_plateau_is_left_on_time_though_it_keeps_setting_records(creep):
    plateaus = np.random.default_rng(0).normal(0.6, 0.1, (12, 4_000)) + creep * np.arange(4_000)
    waits = [episodes_until_a_stall(scores) for scores in plateaus]
    assert max(waits) <= 1_500 and np.median(waits) == 1_000
    assert (
        max(episodes_until_a_stall(own, stall_rule="record") or 4_000 for own in plateaus) > 2_000
    )


def test_a_noisy_climb_is_no_stall_but_a_creep_that_would_never_arrive_is():
    noise = np.random.default_rng(0).normal(0, 0.1, 4_000)
    assert episodes_until_a_stall(np.linspace(0.2, 0.7, 4_000) + noise) is None
    assert episodes_until_a_stall(np.linspace(0.6, 0.61, 4_000)) == 1_000


def test_a_custom_metric_decides():
    ladder = Ladder(metric="learners:thrifty", promote_at=0.5, window=1)
    for length, stage in (10, 0), (4, 1):
        ladder.record(EpisodeResult({"difficulty": "easy"}, 0, {}, 2.0, length))
        assert ladder.stage == stage


def test_a_result_is_credited_after_its_options_have_been_through_json():
    ladder = Ladder([{"bpm": (60, 90), "lanes": np.int64(2)}, {}], window=1)
    ladder.record(EpisodeResult({"lanes": 2, "bpm": [60, 90]}, 0, {"accuracy": 1}, 0.0, 1))
    assert ladder.stage == 1


def test_it_resumes_exactly_through_json():
    ladder, resumed = Ladder(window=4), Ladder(window=4)
    feed(ladder, 0.9, 7)
    resumed.load_state_dict(json.loads(json.dumps(ladder.state_dict())))
    assert resumed.metrics() == ladder.metrics()
    assert feed(resumed, 0.9, 1) == 2


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ({"stages": []}, "one or more"),
        ({"stages": ["easy"]}, "a stage must be a table"),
        ({"stages": [{}, {}]}, "listed twice"),
        ({"demote_at": 0.9}, "must be below promote_at"),
        ({"window": 0}, "window must be"),
        ({"metric": "acuracy"}, "did you mean 'accuracy'"),
    ],
)
def test_bad_arguments_are_named(args, message):
    with pytest.raises(ValueError, match=message):
        feed(Ladder(**args), 1.0, 1)
