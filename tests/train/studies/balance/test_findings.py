"""Whole balance tests, on real games."""

import csv
import dataclasses
import json
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
import song_files

from endless_hero import replay
from endless_hero.bots.scripted import Scripted
from endless_hero.cli import main
from endless_hero.songs import load_song
from endless_hero.train.folders.run_folder import RunFolder
from endless_hero.train.jobs.runner import Runner
from endless_hero.train.jobs.trial_folder import TrialFolder
from endless_hero.train.studies.balance import balance
from endless_hero.train.studies.balance.balance_file import read_test

EXAMPLES = Path(__file__).parents[4] / "examples" / "balance"
SHORT = {"song_rows": 12, "highway_steps": 8, "bpm": 150}
QUICK = {"options": SHORT, "episodes": 100, "scripted": {"middle": {}}}


def flags(report):
    return [(flag["kind"], flag["version"]) for flag in report["flags"]]


@pytest.mark.draws
def test_the_shipped_ladder_passes_and_matches_its_saved_report(capsys):
    assert main(["balance", str(EXAMPLES / "ladder.toml"), "--check"]) == 0
    printed = capsys.readouterr().out
    assert "No spike" in printed and "No drift" in printed and "not people" in printed
    (folder,) = Path("runs").iterdir()
    assert (folder / "challenge.png").read_bytes().startswith(b"\x89PNG")
    report = json.loads((folder / "report.json").read_text())
    rows = list(csv.DictReader((folder / "report.csv").read_text("utf-8-sig").splitlines()))
    expert = report["series"][0]["versions"][-1]
    assert (report["format"], expert["name"], len(rows)) == (1, "expert", 4 * 5)
    assert float(rows[-2]["median"]) == expert["scores"]["middle script"]["median"]


@pytest.mark.parametrize(
    ("usual", "planted", "kind"), [(75, 0, "harder"), (0, 75, "easier")], ids=["hard", "easy"]
)
def test_a_planted_spike_is_found(usual, planted, kind):
    versions = [{"hit_window_ms": usual}] * 4
    versions[2] = {"name": "planted", "hit_window_ms": planted}
    assert flags(balance(versions=versions, **QUICK)) == [(kind, "planted")]


@pytest.mark.parametrize("lanes", [2, 3])
def test_a_planted_version_of_pure_luck_is_found(lanes):
    guess = {"name": "guess", "mode": "mystery", "riff_length": 1, "lanes": lanes, "max_steps": 10}
    report = balance(versions=[{}, guess], **QUICK | {"episodes": 400}, players={"ace": "reader"})
    assert flags(report) == [("chance", "guess")]
    lead = report["series"][0]["versions"][1]["lead"]
    assert [lead["score"], lead["its_score"]] == pytest.approx([1 / lanes] * 2, abs=0.08)


def test_identical_versions_raise_no_flag_though_their_games_differ():
    for seed in range(6):
        report = balance(versions=[{}] * 3, seed=seed, **QUICK)
        assert report["flags"] == []
    means = {own["scores"]["middle script"]["mean"] for own in report["series"][0]["versions"]}
    assert len(means) == 3


def test_check_fails_on_a_flag_or_on_drift_and_not_on_another_seed(capsys):
    Path("b.toml").write_text(
        "episodes = 100\nversions = [{ name = 'only' }]\nscripted = { weak = {} }\n"
        "options = { song_rows = 12, highway_steps = 8 }"
    )
    assert main(["balance", "b.toml", "--out", "saved"]) == 0
    assert main(["balance", "b.toml", "--out", "saved"]) == 2
    again = ["balance", "b.toml", "--against", "saved", "--check"]
    assert main([*again, "--seed", "1"]) == 0
    capsys.readouterr()
    assert main([*again, "--json", "--option", "hit_window_ms=0"]) == 1
    report = json.loads(capsys.readouterr().out)
    assert "weak script" in [change["player"] for change in report["drift"]]
    luck = ["balance", "b.toml", "--option", "lanes=1", "density=1"]
    assert (main(luck), main([*luck, "--check"])) == (0, 1)
    renamed = balance("b.toml", versions=[{"name": "other"}], against="saved/report.json")
    assert len(renamed["drift"]) == 6 and not renamed["passed"]


def test_names_stay_text():
    balance(versions=[{"name": "=1+1 | <b>$x_$"}], out="out", **QUICK)
    assert "'=1+1" in Path("out/report.csv").read_text("utf-8-sig")
    assert r"=1+1 \| \<b\>\$x\_\$" in Path("out/report.md").read_text()


def scripted_replay(seed, timing_ms, **options):
    """Stands in for a game by hand, at that rate. It is marked by_person only so as to count."""
    options |= {"steps_per_second": 60, "song_rows": 12, "highway_steps": 24, "bpm": 150}

    envs = gym.make_vec("Hero-v0", 1, obs_type="vector", action_type="discrete", **options)
    envs.action_space.seed(seed)
    observations, _ = envs.reset(seed=seed)
    player, actions, over = Scripted(envs, timing_ms=timing_ms), [], False
    while not over:
        actions += player(observations, np.array([not actions])).tolist()
        observations, _, (over,), _, _ = envs.step(np.array(actions[-1:]))
    return replay.Replay("Hero-v0", options, seed, actions, "made by a script", by_person=True)


def test_replays_give_a_closest_pattern_and_a_scale():
    folder = Path("replays")
    folder.mkdir()
    for seed in range(5):
        for window in 150, 50:
            replay.save(last := scripted_replay(seed, 80, hit_window_ms=window), folder)
    replay.save(last, folder)
    replay.save(dataclasses.replace(last, by_person=False, seed=99), folder)
    replay.save(dataclasses.replace(last, actions=last.actions[:9]), folder)
    replay.save(scripted_replay(0, 80, lanes=5), folder)
    (folder / "broken.json").write_text("{")
    report = balance(
        versions=[{"hit_window_ms": window} for window in (150, 100, 50)],
        **QUICK | {"scripted": {"exact": {"timing_ms": 0}, "alike": {"timing_ms": 80}}},
        out="out",
    )
    assert len({own["reason"] for own in report["replays_left_out"]}) == 5
    assert report["closest"][0]["player"] == "alike script"
    wide, unplayed, narrow = (own["scores"] for own in report["series"][0]["versions"])
    assert [own["people"]["episodes"] for own in (wide, unplayed, narrow)] == [5, 0, 5]
    assert (narrow["random"]["normalised"], narrow["people"]["normalised"]) == (0, 100)
    assert narrow["exact script"]["normalised"] > 100
    assert unplayed["exact script"]["normalised"] is None
    assert "people.png" in Path("out/report.md").read_text() and Path("out/people.png").exists()


def test_agents_are_trained_on_a_section_and_their_runs_can_be_given_again():
    events = ['0 = E "section Verse"', '384 = E "section Chorus"']
    Path("s.chart").write_text(song_files.chart("400 = N 1 0", "592 = N 2 50", Events=events))
    agents = {"algo": "a2c", "steps": 32, "num_envs": 4, "width": 8, "model": "mlp", "seeds": 1}
    settings = {"song": "s.chart", "by": "section", "episodes": 20, "scripted": False}
    settings |= {"agents": agents, "out": "out"}
    report = balance(**settings)
    assert list(report["players"]) == ["random", "random in time", "novice", "professional"]
    novice, professional = (RunFolder(path) for path in sorted(Path("out/agents").glob("[np]*")))
    assert [run.summary()["steps"] for run in (novice, professional)] == [32, 320]
    assert novice.config().algo == "a2c"
    notes = load_song(novice.config().options["song"]).notes("expert")
    assert song_files.rows(notes, "lane") == [(0.5, 1), (1.0, 2)]

    given = balance(versions=[{}], **QUICK, players={"mine": professional.path})
    assert given["series"][0]["versions"][0]["scores"]["mine"]["episodes"] == 100


def test_an_agent_is_trained_again_only_if_its_song_has_changed():
    agents = {"steps": 8, "num_envs": 2, "rollout_steps": 4, "width": 8, "seeds": 1}
    runs = []
    for note in "0 = N 1 0", "0 = N 1 0", "96 = N 2 0":
        Path("s.chart").write_text(song_files.chart(note))
        test, folder = read_test(None, {"song": "s.chart", "agents": agents}), TrialFolder("agents")
        trainee, version = test.panel[-2], test.series[0].versions[0]
        Runner(0, None).run(list(trainee.trials(version, folder)), folder)
        (novice,) = trainee.players(version, folder)
        runs.append(novice.player.run.record()["id"])
    assert runs[0] == runs[1] != runs[2]


def test_a_misspelt_key_is_refused_even_if_it_is_unset():
    with pytest.raises(ValueError, match="did you mean 'episodes'"):
        balance(episods=None)
