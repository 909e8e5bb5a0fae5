import pytest
from toys import SMALL, trainer

from endless_hero.curricula import Adr, Ladder, LevelReplay
from endless_hero.options import DIFFICULTIES
from endless_hero.train import train
from endless_hero.train.folders.run_folder import RunFolder
from endless_hero.train.games import Task
from endless_hero.train.runs.stage_watch import StageWatch, watched_stages

BLIND = Task("BlindHero-v0")
FOUR = {name: {"difficulty": name} for name in DIFFICULTIES}


def test_the_difficulties_are_scored_without_the_aids_that_only_training_has():
    stages = [{"difficulty": name, "pass_accuracy": 0.5} for name in ("easy", "expert")]
    assert watched_stages(BLIND, stages, {"difficulty": "expert", "hidden_steps": 20}, 12) == FOUR
    shared = watched_stages(BLIND, stages, stages[-1], 12)
    assert shared["hard"] == {"difficulty": "hard", "pass_accuracy": 0.5}


def test_where_training_cuts_a_game_short_makes_no_stage():
    stages = [{"difficulty": "easy", "target_progress": 3}, {"difficulty": "hard", "max_steps": 9}]
    assert watched_stages(BLIND, stages, {"difficulty": "expert"}, 12) == FOUR


def test_songs_are_no_stages():
    tasks = LevelReplay().tasks()
    assert watched_stages(BLIND, tasks, tasks[-1], 12) == FOUR
    assert watched_stages(BLIND, [{"song_seed": 1}, {"song_seed": 2}], {"song_seed": 2}, 12) == {}


def test_many_stages_are_spaced_evenly_with_both_ends():
    tasks = Ladder(ranges={"hidden_steps": [1, 21, 1]}).tasks()
    assert watched_stages(BLIND, tasks, {"hidden_steps": 21, "bpm": 90}, 3) == {
        f"hidden_steps={delay}": {"hidden_steps": delay, "bpm": 90} for delay in (1, 11, 21)
    }
    assert watched_stages(BLIND, tasks, tasks[-1], 0) == {}


def test_a_curriculum_over_what_difficulty_implies_shows_the_four():
    tasks = Adr().tasks()
    watched = watched_stages(BLIND, tasks, tasks[-1], 2)
    assert watched == FOUR | {"stage 0": tasks[0], f"stage {len(tasks) - 1}": tasks[-1]}


def test_a_stage_that_only_training_can_play_is_left_out():
    own = trainer(
        env="BlindHero-v0",
        obs_type="vector",
        training_options={"hidden_steps": 8},
        target={"hidden_steps": 4},
        curriculum_args={"stages": [{"curtain_steps": 2}, {"curtain_steps": 6}]},
    )
    assert list(StageWatch(own).stages) == ["curtain_steps=2"]


def test_each_stage_is_played_as_itself_and_ever_less_often_than_training(tmp_path):
    stages = [{"song_rows": rows} for rows in (1, 9, 5)]
    settings = SMALL | {"options": {"bpm": 600, "can_fail": False}, "interim_steps": 64}
    settings["interim_episodes"] = 1
    train(run_dir=tmp_path, **settings | {"curriculum_args": {"stages": stages}})
    lengths = {
        row["step"]: [row[f"eval/song_rows={rows}/length"] for rows in (1, 9, 5)]
        for row in RunFolder(tmp_path).metrics()
        if "eval/song_rows=1/length" in row
    }
    # Two games of 33 steps must be outweighed four times over, but for the first three and the end.
    assert lengths == {step: [25, 33, 29] for step in (64, 128, 192, 512, 640)}


@pytest.mark.parametrize(
    ("env", "option", "values"),
    [("DuelHero-v0", "bpm", (200, 300)), ("CartPole-v1", "high", (0.05, 0.1))],
)
def test_duels_and_other_peoples_envs_have_stages_too(env, option, values, tmp_path):
    settings = SMALL | {"env": env, "steps": 64, "eval_episodes": 0, "curriculum": "uniform"}
    settings["curriculum_args"] = {"stages": [{option: value} for value in values]}
    if env == "CartPole-v1":
        settings |= {"obs_type": None, "options": {}}
    train(run_dir=tmp_path, **settings)
    assert all(RunFolder(tmp_path).metrics()[-1][f"eval/{option}={v}/length"] > 0 for v in values)
