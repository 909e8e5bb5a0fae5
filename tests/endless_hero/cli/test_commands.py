import json
import shutil
import subprocess
import sys

import pytest
from PIL import Image

from endless_hero.bots import BOTS
from endless_hero.cli import main
from endless_hero.cli.arguments import parse_value
from endless_hero.cli.output import print_table
from endless_hero.curricula import SCHEDULERS
from endless_hero.models import CORES
from endless_hero.train.algorithms import LEARNERS


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path[:])


def json_of(capsys, command):
    assert main([*command.split(), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("3", 3),
        (".5", 0.5),
        ("True", True),
        ("Expert", "Expert"),
        ("[4, 8]", [4, 8]),
        ("[easy,hard]", ["easy", "hard"]),
        ("none", None),
        ("[{a=1}]", [{"a": 1}]),
    ],
)
def test_values_are_read_as_people_type_them(text, value):
    assert parse_value(text) == value


@pytest.mark.draws
def test_train_ends_with_a_table_a_curve_and_a_gif_and_the_run_can_be_used(capsys, tmp_path):
    flags = (
        "--steps 1e2 --num-envs 2 --width 8 --eval-episodes 2 --wandb disabled --option song_rows=1"
    )
    assert main(["train", *flags.split()]) == 0
    output, (run,) = capsys.readouterr(), (tmp_path / "runs").iterdir()
    assert all(
        word in output.out for word in ("easy", "medium", "hard", "expert", "accuracy", "curve.png")
    )
    assert "stage easy" in output.err and "steps/s" in output.err
    assert Image.open(run / "agent.gif").n_frames > 20 and Image.open(run / "curve.png").width > 600
    assert json_of(capsys, f"eval {run} --episodes 2")["options"] == {
        "song_rows": 1,
        "difficulty": "expert",
    }
    assert main(f"profile {run} --delays 4 --riff-lengths 1 --episodes 2".split()) == 0
    assert "floor" in capsys.readouterr().out and (run / "profile.png").exists()


def test_eval_reports_means_by_their_keys_and_json_stands_alone(capsys):
    result = json_of(
        capsys,
        "eval oracle --env EchoHero-v0 --option difficulty=HARD max_chord=1 "
        "--option task_id=3 --episodes 5",
    )
    assert (result["means"]["accuracy"], result["means"]["hits"], result["episodes"]) == (1, 7, 5)
    assert json_of(capsys, "eval toys:Masher --episodes 1")["means"]["wrong"] > 0
    assert main(["eval", "oracle", "--env", "Endless-Hero-v0", "--cap", "50"]) == 0
    assert "100 episodes reached the cap of 50" in capsys.readouterr().out


def test_watch_writes_a_gif_of_both_views_and_overwrites_only_when_asked(capsys):
    command = "watch reader --env BlindHero-v0 --gif out/a.gif --seconds 0.5 --scale 0.5"
    gif = Image.open(json_of(capsys, command)["gif"])
    assert (gif.size, gif.n_frames, gif.info["duration"]) == ((480, 272), 10, 50)
    assert [main(command.split()), main([*command.split(), "--overwrite"])] == [2, 0]


@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="needs Xvfb")
def test_watch_plays_in_a_real_window():
    command = [
        "xvfb-run",
        "-a",
        sys.executable,
        "-m",
        "endless_hero",
        "watch",
        "oracle",
        "--option",
        "max_steps=6",
        "--json",
    ]
    assert json.loads(subprocess.check_output(command))["frames"] == 6


def test_bench_reports_each_case(capsys):
    result = json_of(capsys, "bench --seconds 0.01 --env EchoHero-v0")
    assert len(result["steps_per_second"]) == 4 and min(result["steps_per_second"].values()) > 0


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("", "COMMAND"),
        ("trian", "invalid choice"),
        ("train blind-gur", "did you mean 'blind-gru'"),
        ("train --steps -5", "steps must be"),
        ("train --resume", "needs --run-dir"),
        ("train --option difficulty", "takes KEY=VALUE"),
        ("eval oracel", "did you mean 'oracle'"),
        ("eval .", "not a run folder"),
        ("eval oracle --option lanes=9", "lanes must be"),
        ("eval oracle --episodes 0", "episodes must be"),
        ("eval oracle --seed -1", "seed must be"),
        ("eval oracle --env CartPole-v1", "plays only Endless Hero"),
        ("eval reader --player-arg memory=3", "it takes memory_steps"),
        ("watch oracle", "no display"),
        ("profile oracle --delays -1", "hidden_steps must be"),
        ("bench --env Hero", "did you mean 'Hero-v0'"),
    ],
)
def test_a_users_mistake_exits_2_with_one_line(command, message, capsys, monkeypatch, tmp_path):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    assert main(command.split()) == 2
    output = capsys.readouterr()
    assert output.out == "" and output.err.count("\n") == 1 and message in output.err
    assert not list(tmp_path.iterdir())


def test_help_lists_the_reset_options(capsys):
    with pytest.raises(SystemExit):
        main(["train", "--help"])
    assert "hidden_steps" in capsys.readouterr().out


def test_help_lists_what_the_registries_hold(monkeypatch, capsys):
    for registry in CORES, SCHEDULERS, LEARNERS, BOTS:
        monkeypatch.setitem(registry, "newcomer", object)
    for command, times in ("train", 3), ("eval", 1):
        with pytest.raises(SystemExit):
            main([command, "--help"])
        assert capsys.readouterr().out.count("newcomer") == times


def test_a_command_that_trains_nothing_loads_no_torch():
    program = "import sys; from endless_hero.cli import make_parser; make_parser().format_help()"
    check = "; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program + check]).returncode == 0


def test_a_table_that_goes_to_a_file_breaks_no_name(capsys):
    print_table(["core", *"abcdefg"], [["transformer algo=pqn", *["0.12 (0.10 to 0.15)"] * 7]])
    assert "transformer algo=pqn" in capsys.readouterr().out
