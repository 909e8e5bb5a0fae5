import pytest
from toys import SMALL

from endless_hero.train import train
from endless_hero.train.config import make_config
from endless_hero.train.folders.run_folder import RunFolder

STAGES = {"stages": [{"low": -0.01}, {"low": -0.1}]}


@pytest.mark.parametrize("curriculum", ["ladder", "progress"])
def test_a_misspelt_metric_is_refused_before_the_run_on_any_env(curriculum, tmp_path):
    theirs = {"env": "CartPole-v1", "curriculum_args": STAGES | {"metric": "retrun"}}
    ours = SMALL | {"curriculum_args": {"metric": "retrun"}}
    for settings in theirs, ours:
        with pytest.raises(ValueError, match="did you mean 'return'"):
            train(run_dir=tmp_path / "run", curriculum=curriculum, **settings)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("place", ["target", "options", "curriculum_args"])
def test_paced_heads_for_the_target_wherever_it_is_named(place, tmp_path):
    goal = {"difficulty": "hard", "hidden_steps": 9}
    settings = SMALL | {"env": "BlindHero-v0", "curriculum": "paced", "steps": 64}
    settings |= {"options": {}, "curriculum_args": {}}
    settings[place] = {"target": goal} if place == "curriculum_args" else goal
    train(run_dir=tmp_path, **settings)
    run = RunFolder(tmp_path)
    assert run.config().options | run.record()["target"] == goal
    assert run.config().curriculum_args["ranges"] is None
    assert run.metrics()[-1]["curriculum/stage"] == 0
    assert make_config(vars(run.config())) == run.config()


def test_paced_takes_ranges_on_another_env(tmp_path):
    arguments = {"ranges": {"low": [-0.01, -0.1]}, "metric": "return", "pass_at": 1.0}
    small = {"steps": 2_048, "num_envs": 8, "eval_episodes": 1, "wandb": "disabled"}
    train(
        run_dir=tmp_path, env="CartPole-v1", curriculum="paced", curriculum_args=arguments, **small
    )
    assert RunFolder(tmp_path).metrics()[-1]["curriculum/stage"] > 0


def test_stop_at_can_go_by_another_figure(tmp_path):
    settings = SMALL | {"stop_at": -1.0, "interim_steps": 64, "action_bias": 20.0}
    assert train(run_dir=tmp_path / "a", **settings, stop_figure="success")["steps"] < 640
    assert train(run_dir=tmp_path / "b", **settings, stop_figure="return")["steps"] >= 640
