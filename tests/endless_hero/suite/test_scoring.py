import functools
import subprocess
import sys

import numpy as np
import pytest

from endless_hero import suite
from endless_hero.bots import Oracle, Reader
from endless_hero.suite import scoring
from endless_hero.suite.results import read_entrants


def silent(observations, starts):
    return np.zeros((len(starts), 5), int)


@pytest.fixture(autouse=True)
def few_delays(monkeypatch):
    monkeypatch.setattr(scoring, "DELAYS_TRIED_ANYWAY", 7)


@pytest.mark.parametrize(
    ("skill", "memory_steps", "reach"),
    [
        ("delay", 5, 5),  # a row is held for the delay
        ("queue", 6, 3),  # two steps for each row ahead of it
        ("recall", 7, 3),  # the riff, an empty beat, and pauses as long as the riff
        ("search", 5, 3),  # the first row, past a wrong guess at each of the next two
        ("hold", 7, 2),  # a stretch of three times the size, and the call's own beat
        ("bind", 7, 1),  # one slot of three beats; two pairs and a rebinding take five
        ("track", 4, 2),  # each mark may have a rest after it
    ],
)
def test_a_limited_memory_gets_the_reach_that_its_limit_predicts(skill, memory_steps, reach):
    limited = functools.partial(Reader, memory_steps=memory_steps)
    assert suite.score(make_policy=limited, skills=[skill])["skills"][skill]["reach"] == [reach]


def test_a_policy_that_knows_one_delay_is_scored_on_that_one():
    def only_five(envs):
        return Oracle(envs) if envs.batch.games["rules"]["hidden_steps"][0] == 5 else silent

    result = suite.score(make_policy=only_five, skills="delay")
    assert result["skills"]["delay"]["reach"] == [5] and result["score"] is None


def test_a_plain_function_is_scored_and_saved_for_the_report(tmp_path):
    result = suite.score(silent, seeds=[4, 2], directory=tmp_path, name="silence")
    assert result["score"] == 0 and result["skills"]["bind"]["seeds"] == [2, 4]
    (entrant,) = read_entrants([tmp_path])
    assert entrant.summary() == result
    assert entrant.runs("recall")[0]["unstruck"] == ["green", "red"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "either a policy or make_policy"),
        ({"policy": silent, "make_policy": Reader}, "either a policy or make_policy"),
        ({"policy": "reader"}, "must be callable"),
        ({"policy": silent, "seeds": [1, 1]}, "different whole numbers"),
        ({"policy": silent, "obs_type": "pixels"}, "obs_type must be"),
    ],
)
def test_mistakes_are_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        suite.score(**arguments)


def test_it_needs_no_torch():
    program = (
        "import sys; from endless_hero import bots, suite; "
        "envs = suite.SkillEnv('hold'); envs.examine(bots.Oracle); envs.reset(); "
        "envs.step(envs.action_space.sample()); suite.reference(); "
        "print(suite.score(bots.Random, skills=['hold'])['skills']['hold']['reach'], "
        "{'torch', 'wandb', 'pygame'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[0] set()\n"
