import dataclasses

import pytest
from toys import trainer

from endless_hero.envs.registry import DUEL_IDS, ENV_IDS
from endless_hero.models import CORES
from endless_hero.train import train
from endless_hero.train.config import check_settings, lay_over, make_config, read_source, recipes
from endless_hero.train.folders.run_folder import RunFolder

BLIND = {"env": "BlindHero-v0"}
TINY = {"num_envs": 2, "rollout_steps": 2, "width": 8}


def asked(**settings):
    return lay_over(read_source("memory"), check_settings(settings))


@pytest.mark.parametrize(
    "settings",
    [{"env": env} for env in (*ENV_IDS, *DUEL_IDS, "GymHero-v0")]
    + [BLIND | {"model": model} for model in (*CORES, "toys:RunningSum")]
    + [{"algo": "dqn"}, BLIND | {"options": {"difficulty": "hard"}, "curriculum": "adr"}],
    ids=str,
)
def test_it_trains_any_id_and_any_core_and_resolves_once_and_for_all(settings):
    learner = trainer(**asked(**settings, **TINY))
    assert learner.iterate()["step"] == 4
    stored = dataclasses.asdict(learner.config)
    assert "recipe" not in stored and not stored["ground_truth_weight"]
    assert (
        make_config(check_settings(lay_over(stored, asked(**settings, **TINY)))) == learner.config
    )


@pytest.mark.parametrize("table", ["options", "target"])
def test_the_ladder_ends_at_the_target_however_it_is_named(table):
    learner = trainer(**asked(**BLIND, **TINY, **{table: {"difficulty": "expert"}}))
    assert [stage["hidden_steps"] for stage in learner.stages] == [3, 6, 9, 12]
    assert learner.config.options == {"difficulty": "expert"}
    learner = trainer(**asked(**BLIND, **TINY, **{table: {"hidden_steps": 7}}))
    assert learner.stages[-1] == learner.target == {"hidden_steps": 7}


def test_a_core_reaches_as_far_as_the_delay():
    config = make_config(asked(**BLIND, model="filter", options={"hidden_steps": 1_000}))
    assert config.model_args["window"] == 1_024 and config.target == {"hidden_steps": 1_000}
    assert config.curriculum_args["ranges"] == {"hidden_steps": [24, 1_000, 976]}


def test_what_is_asked_for_outranks_the_recipe():
    config = make_config(
        asked(**BLIND, gamma=0.5, model_args={"horizon": 7}, options={"can_fail": True})
    )
    assert (config.gamma, config.model_args["horizon"]) == (0.5, 7)
    assert config.training_task.options["can_fail"]


def test_an_unlisted_mode_gets_the_default_row(monkeypatch):
    monkeypatch.delitem(recipes.MODE_RECIPES, "blind")
    config = make_config(asked(**BLIND, options={"difficulty": "expert"}))
    assert (config.curriculum, config.gamma, config.rollout_steps) == ("none", 0, 32)


def test_another_persons_env_is_refused():
    with pytest.raises(ValueError, match="own ids, not CartPole-v1"):
        make_config(asked(env="CartPole-v1"))


def test_eased_options_are_never_scored_and_a_run_ends_at_its_goal(tmp_path, capsys):
    quiet = {"wandb": "disabled", "device": "cpu", "eval_episodes": 2, "interim_episodes": 2}
    settings = BLIND | TINY | quiet | {"interim_steps": 8, "action_bias": -20.0, "stop_at": 0.0}
    summary = train("memory", run_dir=tmp_path, **settings)
    assert summary["steps"] == 8 == train(run_dir=tmp_path, resume=True)["steps"]
    assert RunFolder(tmp_path).config().training_options["can_fail"] is False
    # Silent, so the rock meter ends each song at its 25th miss.
    assert summary["evaluation"]["easy"]["means"]["misses"] == 25
    assert RunFolder(tmp_path).metrics()[-1]["collapse/unstruck_lanes"] == 3
    assert summary["collapse"] == "on the target, the agent is silent"
    assert "the run collapsed: on the target, the agent is silent" in capsys.readouterr().err


@pytest.mark.parametrize("core", ["gru", "lstm", "transformer"])
def test_the_blind_presets_train_as_the_recipe_does_and_so_share_its_results(core):
    expert = {"env": "BlindHero-v0", "options": {"difficulty": "expert"}, "model": core}
    recipe = vars(make_config(read_source("memory") | expert))
    preset = vars(make_config(read_source(f"blind-{core}")))
    defaults = {"reward_wrong": -1.0, "reward_miss": 0.0}
    preset["training_options"] |= defaults
    assert preset | {"gif": False} == recipe
