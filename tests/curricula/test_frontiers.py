"""`paced` with exams, taught to a pupil whose skill is set by hand."""

import json
from collections import Counter

import numpy as np
import pytest

from endless_hero.curricula import EpisodeResult, Paced
from endless_hero.options import DIFFICULTIES

GAME = {"mode": "blind", "endless": True, "difficulty": "expert"}


class Pupil:
    def __init__(self, **phrases):
        self.phrases = phrases

    def play(self, tasks, episodes, seed):
        assert not any("target_progress" in task and "hidden_steps" not in task for task in tasks)
        cleared = [self.phrases.get(task["difficulty"], 0) for task in tasks]
        return [{"progress": count, "length": 50 * (count + 1)} for count in cleared]


def examined(pupil, paced=None, exams=60):
    if paced is None:
        (paced := Paced(exams=True)).set_game(GAME)
    for _ in range(exams):
        paced.examine(0, pupil, True)
    return paced


def proposals(paced, count=2_000):
    rng = np.random.default_rng(0)
    return [paced.propose(0, rng) for _ in range(count)]


def test_a_difficulty_opens_when_the_one_before_it_is_grasped():
    assert {task["difficulty"] for task in proposals(examined(Pupil()))} == {"easy"}
    paced = examined(Pupil(easy=1, hard=9))
    assert {task["difficulty"] for task in proposals(paced)} == {"easy", "medium"}


@pytest.mark.parametrize("phrases", [3, 500])
def test_a_frontier_has_no_top_and_stays_ahead_of_the_pupil(phrases):
    paced = examined(Pupil(**dict.fromkeys(DIFFICULTIES, phrases)))
    metrics = paced.metrics()
    for name in DIFFICULTIES:
        assert phrases < metrics[f"{name}/frontier"] <= 1.12 * phrases + 1
        assert (metrics[f"{name}/score"], metrics[f"{name}/forgetting"]) == (phrases, 0)
    assert max(task["target_progress"] for task in proposals(paced)) == metrics["easy/frontier"]


def test_forgetting_is_the_fall_from_the_best_exam_and_closes_nothing():
    paced = examined(Pupil(easy=2), examined(Pupil(**dict.fromkeys(DIFFICULTIES, 5))))
    metrics = paced.metrics()
    assert [metrics[f"{name}/forgetting"] for name in DIFFICULTIES] == [3, 5, 5, 5]
    assert {task["difficulty"] for task in proposals(paced)} == set(DIFFICULTIES)


def test_difficulties_share_the_steps_and_not_the_episodes():
    paced = examined(Pupil(**dict.fromkeys(DIFFICULTIES, 2)))
    lengths = dict(zip(DIFFICULTIES, (800, 400, 200, 100), strict=True))
    for task in proposals(paced):
        paced.record(EpisodeResult(task, 0, {}, 0.0, lengths[task["difficulty"]]))
    episodes = Counter(task["difficulty"] for task in proposals(paced, 20_000))
    steps = np.array([episodes[name] * lengths[name] for name in DIFFICULTIES])
    assert steps / steps.sum() == pytest.approx([0.25] * 4, abs=0.02)


def test_its_state_is_plain_json():
    paced = examined(Pupil(easy=4, medium=2))
    again = examined(Pupil(), exams=0)
    again.load_state_dict(json.loads(json.dumps(paced.state_dict())))
    assert proposals(again) == proposals(paced)


def test_exams_need_an_endless_game():
    with pytest.raises(ValueError, match="only in an endless game"):
        Paced(exams=True).set_game({"mode": "blind"})


def test_the_top_rung_is_the_target_where_that_is_a_list_of_difficulties():
    paced = Paced(target={"difficulty": ["easy", "expert"]})
    paced.set_game({"mode": "blind"})
    assert paced.tasks()[-1] == {"difficulty": ["easy", "expert"]}
