"""`train` as the program of a wandb sweep, called as wandb's agent calls it."""

import dataclasses
import sys
from pathlib import Path

import pytest
import yaml
from processes import start_command
from wandb.sdk.launch.sweeps.utils import create_sweep_command, create_sweep_command_args
from wandb_files import wandb_runs

from endless_hero.cli import make_parser
from endless_hero.train import TrainConfig
from endless_hero.train.folders.run_folder import RunFolder

SWEEP = Path(__file__).parents[3] / "examples" / "sweeps" / "wandb.yaml"
PARSER = make_parser()


def agent_flags(values):
    return create_sweep_command_args({"args": {k: {"value": v} for k, v in values.items()}})["args"]


def parse_as_agent(values, source=("blind-gru",)):
    return vars(PARSER.parse_args(["train", *source, *agent_flags(values)]))


@pytest.mark.parametrize(
    "values",
    [
        {"learning_rate": 1e-05, "action_bias": -1e-05, "gif": False, "last_action": True},
        {"steps": 64.0, "wandb_group": "1e3", "wandb_project": "it's a=b", "last_reward": 1},
        {"options": {"bpm": [60, 90], "song_seed": None, "song": 'C:\\é "it\'s".chart'}},
        {"curriculum_args": {"stages": [{"reveal": True, "song_seed": None}]}, "stop_at": None},
        {"target": {"difficulty": "hard"}, "obs_type": None, "curriculum": "none"},
        {"run_dir": "runs/a b", "auto_resume": True, "resume": False},
    ],
)
def test_values_arrive_as_they_were_drawn(values):
    parsed = parse_as_agent(values)
    assert {name: parsed[name] for name in values} == values and parsed["source"] == "blind-gru"


def test_dotted_names_fill_tables_at_any_depth():
    options = {"reveal": True, "can_fail": False, "mode": "echo", "reward_wrong": -2, "bpm": None}
    values = {f"options.{name}": value for name, value in options.items()}
    values |= {"interim_tasks.far.hidden_steps": 9, "interim_tasks.far.lanes": 2}
    parsed = parse_as_agent(values)
    assert parsed["options"] == options
    assert parsed["interim_tasks"] == {"far": {"hidden_steps": 9, "lanes": 2}}


def test_a_sweep_may_choose_the_preset():
    assert parse_as_agent({"seed": 3, "source": "echo"}, source=())["source"] == "echo"


def test_a_restarted_run_is_given_its_whole_config_and_wandbs_own_key():
    config = dataclasses.asdict(TrainConfig())
    parsed = parse_as_agent(config | {"_wandb": {"cli_version": "0.32.0", "t": {"1": [1, 5]}}})
    assert {name: parsed[name] for name in config} == {
        name: None if value == {} else value for name, value in config.items()
    }


def test_a_misspelt_name_is_refused():
    with pytest.raises(ValueError, match=r"unrecognized .*learnin_rate"):
        parse_as_agent({"learnin_rate": 0.1})


def test_the_agents_form_mixes_with_our_own_and_the_later_wins():
    command = "train --gif blind-gru --target=lanes=2 --option bpm=60 lanes=3 --options.bpm=90"
    parsed = PARSER.parse_args([*command.split(), "--curriculum=None"])
    assert (parsed.gif, parsed.source, parsed.curriculum) == (True, "blind-gru", "None")
    assert (parsed.target, parsed.options) == ({"lanes": 2}, {"bpm": 90, "lanes": 3})


@pytest.mark.parametrize(
    "words", ["--gif=maybe", "--seed.x=1", "--options.a=1 --options.a.b=2", "seed=1 gif=False"]
)
def test_what_fits_no_setting_is_refused(words):
    with pytest.raises(ValueError, match=r"maybe|seed|not a table"):
        PARSER.parse_args(["train", "blind-gru", *words.split()])


def test_the_shipped_config_trains_and_logs_its_metric_under_the_agents_id(tmp_path, monkeypatch):
    sweep = yaml.safe_load(SWEEP.read_text())
    values = {
        name: own.get("values", [own.get("min")])[-1] for name, own in sweep["parameters"].items()
    }
    command = create_sweep_command(sweep["command"])
    fill = {"${env}": [], "${interpreter}": [sys.executable], "${args}": agent_flags(values)}
    command = [word for part in command for word in fill.get(part, [part])]
    short = ["--steps=64", "--num_envs=4", "--width=8", "--eval_episodes=0", "--gif=False"]
    agent = {"WANDB_SWEEP_ID": "sweep1", "WANDB_RUN_ID": "chosen1"}
    assert command[:3] == [sys.executable, "-m", "endless_hero"]
    monkeypatch.chdir(tmp_path)
    process = start_command(*command[3:], *short, **agent)
    process.join()
    assert process.exitcode == 0

    (folder,) = tmp_path.glob("runs/*")
    config = RunFolder(folder).config()
    assert (config.learning_rate, config.last_action, config.options["density"]) == (
        3e-4,
        True,
        0.9,
    )
    (run,) = wandb_runs(folder)
    assert (run.header.run_id, run.header.sweep_id) == ("chosen1", "sweep1")
    assert any(sweep["metric"]["name"] in row for row in run.rows)
