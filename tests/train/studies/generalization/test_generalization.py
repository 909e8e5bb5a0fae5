import json
from pathlib import Path

import pytest
from toys import SMALL

from endless_hero.cli import main
from endless_hero.looks import LEVELS, LOOKS
from endless_hero.train import train
from endless_hero.train.folders.run_folder import RunFolder
from endless_hero.train.players.player import Player
from endless_hero.train.players.variations import score_variations
from endless_hero.train.studies.generalization.scores import pooled


def test_scores_are_pooled_by_level_and_kind_and_then_over_seeds():
    def curve(scale):
        return {7: {name: scale * ("palette" in look.kinds) for name, look in LOOKS.items()}}

    scores = pooled([curve(1), curve(2), curve(7)])
    assert (
        scores["palette"]
        == scores["level 4"]
        == [{"step": 7, "low": 1.5, "median": 2, "high": 4.5}]
    )
    assert scores["level 0"][0]["median"] == 0
    assert scores["level 2"][0]["median"] == pytest.approx(2 * 6 / 21)  # in 6 of the 21 pairs


def test_every_variation_plays_its_own_options_on_the_same_songs():
    player = Player("oracle")
    variations = {"a": {}, "b": {"reward_hit": 2}, "endless": {"endless": True}}
    scores = score_variations(player, player.task(), variations, 50, 0, cap=400)
    assert scores["a"]["notes"] == scores["b"]["notes"] == scores["b"]["return"] / 2
    assert scores["endless"]["length"] == 400


@pytest.mark.draws
def test_it_trains_on_low_levels_tests_on_all_and_takes_existing_runs(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    tiny = "--steps 128 --interim-steps 64 --num-envs 4 --width 8 --episodes 1 --eval-episodes 1"
    tiny += " --option song_rows=1 highway_steps=4 --wandb disabled --device cpu --workers 0 --json"
    assert main(["generalize", "--algo", "ppo", "dqn", "--seeds", "0", *tiny.split()]) == 0
    result = json.loads(capsys.readouterr().out)
    assert [point["step"] for point in result["players"]["dqn"]["scores"]["level 4"]] == [64, 128]
    assert {Path(name).name for name in result["files"]} >= {"by-level.png", "by-kind.png"}

    run = next(Path("sweeps/generalize/trials").iterdir())
    config = RunFolder(run).config()
    assert config.options["visual_level"] == [0, 1]
    assert config.interim_tasks.keys() >= set(LEVELS[4])
    assert main(["generalize", str(run), "--episodes", "1", "--json"]) == 0
    again = json.loads(capsys.readouterr().out)["players"][str(run)]["scores"]
    assert again == {
        name: own[-1:] for name, own in result["players"][config.algo]["scores"].items()
    }


def test_what_has_no_looks_is_refused(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    train(run_dir="vector", **SMALL | {"steps": 1})
    for words, message in (
        ("vector", "use obs_type rgb or grayscale"),
        ("vector --steps 5", "steps cannot apply"),
        ("blind-gru", "use obs_type rgb or grayscale"),
        ("--option visual_level=3", "leave the looks to it"),
        ("--algo dqm", "did you mean 'dqn'"),
    ):
        assert main(["generalize", *words.split()]) == 2
        assert message in capsys.readouterr().err
    assert not Path("sweeps").exists()
