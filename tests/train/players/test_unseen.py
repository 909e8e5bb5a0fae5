"""What a run is scored on, and what its tables say of that."""

from pathlib import Path

import pytest
from runs import as_toml
from toys import SMALL

import endless_hero
from endless_hero.cli import main
from endless_hero.train import evaluate, report, train
from endless_hero.train.folders.run_folder import RunFolder
from endless_hero.train.games import Games, make_games
from endless_hero.train.players.player import Player

TINY = SMALL | {"steps": 64, "curriculum": "none", "curriculum_args": {}, "run_dir": "run"}


@pytest.fixture(autouse=True)
def songs(tmp_path, monkeypatch):
    """A library of ten."""
    monkeypatch.chdir(tmp_path)
    for rows in range(1, 11):
        Path(f"songs/{rows}").mkdir(parents=True)
        chart = endless_hero.export_chart("Hero-v0", {"song_rows": rows}, seed=rows)
        Path(f"songs/{rows}/notes.chart").write_text(chart)


def songs_in(task):
    _, info = make_games(task, 200).envs.reset(seed=0)
    return set(info["song"])


def test_a_run_on_one_song_is_not_said_to_be_scored_on_unseen_ones(capsys):
    options = {"song": "songs/3/notes.chart", "difficulty": "easy"}
    settings = {name: own for name, own in TINY.items() if name != "run_dir"}
    path = as_toml(Path("run.toml"), settings | {"options": options})
    assert main(["train", str(path), "--run-dir", "run"]) == 0
    table = capsys.readouterr().out
    assert "of its training songs" in table and "unseen" not in table
    assert evaluate("run", episodes=1)["seen"]
    assert not evaluate("run", options={"song": "songs/4/notes.chart"}, episodes=1)["seen"]
    report("run", out="report")
    assert "on its training songs" in Path("report/report.md").read_text(encoding="utf-8")


def test_a_library_holds_songs_back():
    summary = train(**TINY | {"options": {"song": "songs", "difficulty": "easy"}})
    trained = songs_in(RunFolder("run").config().training_task)
    scored = songs_in(Player("run").task())
    assert trained and scored and not trained & scored and len(trained | scored) == 10
    assert not summary["evaluation"]["target"]["seen"]
    assert evaluate("run", options={"song_split": "all"}, episodes=1)["seen"]


@pytest.mark.parametrize("table", ["options", "env_args"])
def test_a_fixed_song_seed_is_dropped_wherever_it_was_given(table):
    train(**TINY | {"options": {}, table: {"song_seed": 5, "song_rows": 2}})
    assert "song_seed" not in Player("run").task().named
    assert not evaluate("run", episodes=1)["seen"]
    assert evaluate("run", options={"song_seed": 5}, episodes=1)["seen"]


@pytest.mark.parametrize("curriculum", ["none", "ladder", "paced"])
def test_an_option_changes_only_what_it_names(curriculum):
    aim = {"env": "BlindHero-v0", "target": {"hidden_steps": 20}, "curriculum": curriculum}
    train(**TINY | aim | {"eval_episodes": 0, "interim_episodes": 0})
    own = Player("run").task().named
    assert own["hidden_steps"] == 20
    for change in {"difficulty": "easy"}, {"bpm": 90}, {"hidden_steps": 6}:
        assert Player("run").task(options=change).named == own | change


def test_stop_at_shares_no_song_with_the_closing_table(monkeypatch):
    begin, played = Games.begin, {}

    def begin_and_note(games, *args, **kwargs):
        begun = begin(games, *args, **kwargs)
        if games.count in (5, 7):
            seeds = games.envs.batch.games["rules"]["song_seed"].tolist()
            played.setdefault(games.count, set()).update(seeds)
        return begun

    monkeypatch.setattr(Games, "begin", begin_and_note)
    train(**TINY | {"stop_at": 0.99, "interim_episodes": 5, "eval_episodes": 7})
    assert len(played[5]) >= 5 and len(played[7]) >= 7 and not played[5] & played[7]
