import dataclasses
import json
import random
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from play import IDS, make, play_out, sloppy

from endless_hero import replay
from endless_hero.checks import UserError
from endless_hero.cli import main
from endless_hero.replay import Replay
from endless_hero.train import evaluate

GREENS = {"lanes": 1, "density": 1.0, "song_rows": 2}  # due on steps 24 and 32; over on 33
FORMAT_1 = {
    "format": 1,
    "env": "Hero-v0",
    "options": GREENS,
    "seed": 5,
    "player": "Script",
    "by_person": False,
    "score": 10,
    "steps": 33,
    "actions": [[24, 1], [28, 1]],
}


def write(path, **changes):
    path.write_text(json.dumps(FORMAT_1 | changes))
    return path


@pytest.mark.parametrize("env", IDS)
def test_a_saved_game_scores_as_it_was_played(env, tmp_path):
    options, actions, rng = {"difficulty": ["easy", "hard"], "max_steps": 300}, [], random.Random(0)

    def choose(step, info):
        actions.append(sloppy(info, rng, 0.03))
        return actions[-1]

    steps = play_out(make(env, **options), choose, seed=9)
    played = Replay(env, options, 9, np.array(actions), "Script")
    loaded = replay.load(replay.save(played, tmp_path))
    figures = replay.score(loaded)
    assert loaded == played and loaded.path.stat().st_size < 1_000
    assert all(np.array_equal(figures[key], value) for key, value in steps[-1][4].items())
    assert figures["return"] == sum(step[1] for step in steps) and figures["finished"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_format_1_is_read_however_an_editor_saved_it(encoding, tmp_path):
    text = json.dumps(FORMAT_1 | {"player": "Zoë"}, indent=2, ensure_ascii=False)
    (tmp_path / "a.json").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert replay.load(tmp_path / "a.json").player == "Zoë"
    figures = replay.score(replay.load(tmp_path / "a.json"))
    assert [figures[key] for key in ("score", "hits", "wrong", "misses")] == [10, 1, 1, 1]


def test_a_game_that_was_left_early_is_scored_against_the_whole_song(tmp_path):
    figures = replay.score(replay.load(write(tmp_path / "a.json", steps=25, actions=[[24, 1]])))
    assert (figures["finished"], figures["accuracy"], figures["length"]) == (False, 0.5, 25)


def test_saving_never_overwrites(tmp_path):
    game = replay.load(write(tmp_path / "a.json"))
    assert len({replay.save(game, tmp_path) for _ in range(3)}) == 3
    with pytest.raises(FileExistsError):
        replay.save(dataclasses.replace(game, seed=6), game.path)
    assert replay.load_all(tmp_path) == [game] * 4


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (b"", "damaged"),
        (json.dumps(FORMAT_1).encode()[:-9], "damaged"),
        (b"\xff\x00\xfe", "damaged"),
        (b"[" * 100_000, "damaged"),
        (b"[]", "its content must be"),
        (b'{"format": 1}', "it has no 'steps'"),
        ({"format": 3}, "it has format 3"),
        ({"env": "DuelHero-v0"}, "a duel must have a rival"),
        ({"format": 2, "rival": {"player": "A", "score": 0, "actions": []}}, "no other game can"),
        ({"env": "os:system"}, "unknown env"),
        ({"env": []}, "env must be text"),
        ({"options": {"lanes": 9}}, "lanes must be"),
        ({"options": {"render_mode": "human"}}, "unknown option"),
        ({"options": {"lanes": 1, "max_chord": 3}}, "max_chord must be at most"),
        ({"seed": -1}, "seed must be"),
        ({"player": "\x1b[2J"}, "player must be"),
        ({"steps": 10**15}, "steps must be .* 1,000,000"),
        ({"actions": [3]}, "pairs"),
        ({"actions": [[34, 1]]}, "step must be"),
        ({"actions": [[9, 1], [9, 2]]}, "step must be"),
        ({"actions": [[1, 32]]}, "an action must be"),
        ({"steps": 40}, "ends after 33 of its 40 steps"),
        ({"score": 9_999}, "scores 10, not 9,999"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_damaged_replay_is_refused_with_its_name_and_the_cause(fault, cause, tmp_path):
    path = tmp_path / "bad.json"
    path.write_bytes(fault) if isinstance(fault, bytes) else write(path, **fault)
    with pytest.raises(UserError, match=rf"bad\.json: .*{cause}") as error:
        replay.score(replay.load(path))
    assert str(error.value).isprintable()


def test_an_oversized_replay_is_refused_unread(tmp_path):
    with (tmp_path / "big.json").open("wb") as file:
        file.truncate(2**32)
    with pytest.raises(UserError, match="larger than the limit of 16 MiB"):
        replay.load(tmp_path / "big.json")


def test_replays_need_neither_pygame_nor_torch(tmp_path):
    program = (
        "import sys; from endless_hero import replay\n"
        "figures = replay.score(replay.load(sys.argv[1]))\n"
        "print(figures['score'], {'pygame', 'torch'} & {*sys.modules})"
    )
    command = [sys.executable, "-c", program, write(tmp_path / "a.json")]
    assert subprocess.check_output(command, text=True).split() == ["10", "set()"]


def test_eval_scores_a_replay_with_the_keys_that_an_agent_gets(tmp_path):
    result = evaluate(write(tmp_path / "a.json"))
    agent = evaluate("oracle", options=GREENS, episodes=1)
    assert result.keys() >= agent.keys() and result["means"].keys() == agent["means"].keys()
    assert (result["player"], result["means"]["score"]) == ("Script", 10)


def test_a_folder_of_replays_and_agents_on_its_songs_share_one_table(tmp_path, capsys):
    write(tmp_path / "a.json", player="[red]A", by_person=True)
    write(tmp_path / "b.json", player="[red]A", by_person=True, score=0, steps=9, actions=[])
    write(tmp_path / "c.json")
    write(tmp_path / "d.json", env="BlindHero-v0")
    (tmp_path / "notes.txt").write_text("not a replay")
    groups = evaluate(tmp_path, versus=["oracle"])["groups"]
    keys = "env", "player", "by_person", "episodes", "unfinished"
    assert [(*map(group.get, keys), group["means"]["score"]) for group in groups] == [
        ("Hero-v0", "Script", False, 1, 0, 10),
        ("Hero-v0", "[red]A", True, 2, 1, 5),
        ("Hero-v0", "oracle", False, 3, 0, 20),
        ("BlindHero-v0", "Script", False, 1, 0, 10),
        ("BlindHero-v0", "oracle", False, 1, 0, 20),
    ]
    assert main(["eval", str(tmp_path), "--versus", "oracle"]) == 0
    rows = [line.split()[:2] for line in capsys.readouterr().out.splitlines()]
    assert ["[red]A", "person"] in rows and ["oracle", "*"] in rows  # it is privileged


def test_watch_shows_a_replay(tmp_path):
    path = write(tmp_path / "a.json")
    flags = ["--gif", str(tmp_path / "a.gif"), "--scale", "0.2", "--seconds", "0.5"]
    assert main(["watch", str(path), *flags]) == 0
    assert Image.open(tmp_path / "a.gif").n_frames == 10


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("eval a.json --option lanes=2", "takes no lanes"),
        ("watch a.json --env EchoHero-v0", "takes no env"),
        ("eval b.json", "not a bot, a run folder, a replay"),
        ("eval oracle --versus reader", "needs a replay"),
        ("profile a.json", "only eval and watch take replays"),
    ],
)
def test_a_misused_replay_exits_2(command, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "a.json")
    assert main(command.split()) == 2 and message in capsys.readouterr().err
