import pytest
from toys import SMALL, trainer

from endless_hero.train import train
from endless_hero.train.config import PRESETS, lay_over, make_config, read_source

LEVELS = {"curriculum_args": {"stages": [{"difficulty": "easy"}, {"difficulty": "expert"}]}}
TEXT = 'model = "lstm"  # café\n\n[options]\nsong_rows = [4, 8]\n'


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_takes_a_step(preset):
    learner = trainer(**read_source(preset) | {"num_envs": 2, "rollout_steps": 2})
    assert learner.iterate()["step"] == 4
    assert (learner.config.ground_truth_weight > 0) == (
        "ground_truth" in PRESETS[preset].read_text().split("\n\n")[0]
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_file_as_people_save_it_gives_the_same_settings(tmp_path, encoding, line_end):
    (tmp_path / "run.toml").write_bytes(TEXT.replace("\n", line_end).encode(encoding))
    assert read_source(tmp_path / "run.toml") == {"model": "lstm", "options": {"song_rows": [4, 8]}}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "lerning_rate = 1",
            "run.toml: unknown setting 'lerning_rate' .did you mean 'learning_rate'",
        ),
        ("steps = 'many'", "run.toml: steps must be a whole number"),
        ("\nsteps = ", r"run.toml: .*(line 2|end of document)"),
        ("format = 2", "has format 2"),
        ("", "holds no settings"),
        ("#" * 2**23, "the limit"),
    ],
    ids=range(6),
)
def test_a_mistake_in_a_file_is_named(tmp_path, text, message):
    (tmp_path / "run.toml").write_text(text)
    with pytest.raises(ValueError, match=message):
        read_source(tmp_path / "run.toml")


def test_tables_merge_but_arguments_do_not_outlive_their_model():
    base = {"model": "transformer", "model_args": {"window": 8}, "options": {"lanes": 2}}
    assert lay_over(base, {"model_args": {"heads": 2}})["model_args"] == {"window": 8, "heads": 2}
    assert lay_over(base, {"model": "gru", "options": {"bpm": 90}}) == {
        "model": "gru",
        "model_args": {},
        "options": {"lanes": 2, "bpm": 90},
    }


def test_other_envs_get_no_ladder_and_a_long_horizon():
    config = make_config({"env": "CartPole-v1"})
    assert (config.curriculum, config.gamma) == ("none", 0.99)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (LEVELS | {"options": {"difficulty": "hard"}}, "difficulty is fixed at hard, but the"),
        (LEVELS | {"options": {"lanes": 3}}, "lanes is fixed at 3, but .* through difficulty"),
        ({"options": {"lane": 3}}, "unknown option 'lane'"),
        ({"curriculum_args": {"stages": [{}, {"bpm": 9_000}]}}, "bpm must be"),
        ({"curriculum_args": {"windw": 3}}, "unexpected keyword argument 'windw'"),
        ({"curriculum": "toys:Counter", "curriculum_args": {}}, "is no Scheduler"),
        ({"model": "gur"}, "did you mean 'gru'"),
        ({"model": "toys:Missing"}, "toys has no class Missing"),
        ({"model": "nowhere:Core"}, "No module named 'nowhere'"),
        ({"model": "transformer", "model_args": {"heads": 3}}, "multiple of heads"),
        ({"env": "Hreo-v0", "obs_type": None}, "cannot make the env Hreo-v0"),
        ({"env": "CartPole-v1"}, "obs_type is for Endless Hero"),
        ({"device": "abacus"}, "cannot use the device"),
        ({"device": "cuda:99"}, "cannot use the device"),
        ({"num_envs": 60_000, "rollout_steps": 60_000}, "the limit is 8 GiB"),
    ],
)
def test_bad_settings_are_refused_and_leave_nothing_behind(settings, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        train(run_dir=tmp_path / "run", **SMALL | settings)
    assert not list(tmp_path.iterdir())
