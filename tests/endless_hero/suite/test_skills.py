"""The protocol's tasks: that they stay as they are, and ask for memory and nothing else."""

import dataclasses
import hashlib
import json

import pytest

from endless_hero.bots import Guesser, Oracle, Reader
from endless_hero.simulation.episode_plans import resolve
from endless_hero.suite import SKILLS, protocol
from endless_hero.suite.exams import Examiner
from endless_hero.suite.skills import find_skills, ladder

each_skill = pytest.mark.parametrize("skill", SKILLS.values(), ids=list(SKILLS))


def mark(skill, bot, size, rounds=1, **env_args):
    return Examiner(skill, 0, obs_type="vector", **env_args).examine(bot, size, rounds)


def test_the_name_pins_the_tasks_the_budgets_and_the_exams():
    """If this fails, published results no longer compare. Make the change as memory-v2."""
    tasks = [
        (own.name, own.env, own.figure, own.review_share, list(map(own.options, own.sizes)))
        for own in SKILLS.values()
    ]
    constants = {name: own for name, own in vars(protocol).items() if name.isupper()}
    del constants["SEED"], constants["MOST_SEEDS"]  # limits on input
    text = json.dumps([tasks, constants], sort_keys=True)
    assert hashlib.sha256(text.encode()).hexdigest()[:16] == "d499a08def88ee79"


def test_a_ladder_has_every_small_size_and_then_four_rungs_to_a_doubling():
    assert ladder(3, 40) == (3, 4, 5, 6, 7, 8, 10, 12, 14, 16, 20, 24, 28, 32, 40)


def test_twice_the_reach_is_worth_the_same_in_every_skill():
    assert protocol.score_of([[0, 0], [3, 15]]) == 1.5
    assert protocol.score_of([[1], [511]]) == protocol.score_of([[3], [255]])


def test_long_is_ten_times_standard_on_the_same_five_seeds():
    quick, standard, long = protocol.TIERS.values()
    assert (len(quick.seeds), len(standard.seeds)) == (1, 5) and quick.steps < standard.steps
    assert long == (10 * standard.steps, standard.seeds)


@each_skill
def test_only_the_size_changes_along_a_ladder(skill):
    mode = {"mode": skill.env.removesuffix("Hero-v0").lower()}
    first, *others = (dataclasses.asdict(resolve(mode | skill.options(n))) for n in skill.sizes)
    changed = {name for other in others for name in first if other[name] != first[name]}
    assert changed == skill.sized(1).keys()


@each_skill
def test_the_lowest_rung_needs_memory_and_memory_is_enough(skill):
    lowest = skill.sizes[0]
    assert mark(skill, Reader, lowest).mastery == 1
    assert abs(mark(skill, Guesser, lowest).mastery) < 0.3


@each_skill
def test_a_player_without_memory_is_flawless_on_the_twin(skill):
    for size in skill.sizes[0], 20:
        assert mark(skill, Guesser, size, reveal=True).mastery == 1


def test_hold_counts_the_held_row_and_not_the_rows_in_plain_sight():
    assert mark(SKILLS["hold"], Guesser, 32).mastery < 0.3


def test_an_exam_ends_at_the_first_round_that_fails_and_never_repeats_a_song():
    songs = []

    def bot(kind):
        def make(envs):
            songs.extend(envs.batch.games["rules"]["song_seed"].tolist())
            return kind(envs)

        return make

    examiner = Examiner(SKILLS["recall"], 0, obs_type="vector")
    assert examiner.examine(bot(Oracle), 2).passed and len(songs) == 3 * 64
    assert not examiner.examine(bot(Guesser), 2).passed
    assert len(set(songs)) == len(songs) == 4 * 64


def test_a_lane_that_is_given_up_is_named():
    def without_red(envs):
        oracle = Oracle(envs)
        return lambda *seen: oracle(*seen) * [1, 0, 1, 1, 1]

    assert mark(SKILLS["recall"], Oracle, 2).unstruck == ()
    assert mark(SKILLS["recall"], without_red, 2).unstruck == ("red",)


def test_skills_come_in_the_protocols_order_and_a_wrong_name_is_refused():
    assert [skill.name for skill in find_skills(["track", "Delay", "track"])] == ["delay", "track"]
    with pytest.raises(ValueError, match="did you mean 'queue'"):
        find_skills(["qeue"])
    with pytest.raises(ValueError, match="at least one"):
        find_skills([])
