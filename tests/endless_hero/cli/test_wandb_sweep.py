"""`train` as the program of a wandb sweep, called as wandb's agent calls it."""

import dataclasses
import sys
from pathlib import Path

import pytest
import yaml
from processes import start_command
from wandb.sdk.launch.sweeps.utils import create_sweep_command, create_sweep_command_args
from wandb.sdk.lib.config_util import save_config_file_from_dict
from wandb_files import wandb_runs

from endless_hero.cli import make_parser
from endless_hero.cli.wandb_flags import as_our_flags
from endless_hero.train import TrainConfig
from endless_hero.train.folders.run_folder import RunFolder

SWEEP = Path(__file__).parents[3] / "examples" / "sweeps" / "wandb.yaml"
MACROS = ["args", "args_no_equals", "args_no_hyphens", "args_no_boolean_flags", "args_json"]
MACROS += ["args_json_file", "args_append_hydra", "args_override_hydra"]
PARSER = make_parser()


def agent_flags(values):
    return create_sweep_command_args({"args": {k: {"value": v} for k, v in values.items()}})["args"]


@pytest.fixture(params=MACROS)
def parse_as_agent(request, tmp_path, monkeypatch):
    """What `train blind-gru ${MACRO}` is given for some values, with the files the agent writes."""

    def parse(values, source=("blind-gru",)):
        given = {name: {"value": value} for name, value in values.items()}
        save_config_file_from_dict(str(tmp_path / "config.yaml"), given)
        monkeypatch.setenv("WANDB_SWEEP_PARAM_PATH", str(tmp_path / "config.yaml"))
        macros = create_sweep_command_args({"args": given})
        (tmp_path / "config.json").write_text(macros["args_json"][0])
        macros["args_json_file"] = [str(tmp_path / "config.json")]
        return vars(PARSER.parse_args(as_our_flags(["train", *source, *macros[request.param]])))

    return parse


def test_every_macro_of_the_agent_is_tried():
    assert {*create_sweep_command_args({"args": {}})} - {"args_dict"} <= {*MACROS}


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
def test_values_arrive_as_they_were_drawn(values, parse_as_agent):
    parsed = parse_as_agent(values)
    assert {name: parsed[name] for name in values} == values and parsed["source"] == "blind-gru"


def test_dotted_names_fill_tables_at_any_depth(parse_as_agent):
    options = {"reveal": True, "can_fail": False, "mode": "echo", "reward_wrong": -2, "bpm": None}
    values = {f"options.{name}": value for name, value in options.items()}
    values |= {"interim_tasks.far.hidden_steps": 9, "interim_tasks.far.lanes": 2}
    parsed = parse_as_agent(values)
    assert parsed["options"] == options
    assert parsed["interim_tasks"] == {"far": {"hidden_steps": 9, "lanes": 2}}


def test_a_sweep_may_choose_the_preset(parse_as_agent):
    assert parse_as_agent({"seed": 3, "source": "echo"}, source=())["source"] == "echo"


def test_a_restarted_run_is_given_its_whole_config_and_wandbs_own_key(parse_as_agent):
    config = dataclasses.asdict(TrainConfig())
    parsed = parse_as_agent(config | {"_wandb": {"cli_version": "0.32.0", "t": {"1": [1, 5]}}})
    assert {name: parsed[name] for name in config} == {
        name: None if value == {} else value for name, value in config.items()
    }


def test_a_misspelt_name_is_refused(parse_as_agent):
    with pytest.raises(ValueError, match=r"unrecognized .*learnin_rate"):
        parse_as_agent({"learnin_rate": 0.1})


@pytest.mark.parametrize(
    "command",
    [
        "train --gif blind-gru --no-last-action --run-dir seed=3 --resume",
        "train --curriculum-arg steps=5 seed=1 --target gamma=2 width=3 --option song=a.json",
        "train --env CartPole-v1 --steps 1e6 --model-arg=width=3 main --json",
    ],
)
def test_our_own_flags_mean_what_they_did(command):
    assert PARSER.parse_args(as_our_flags(command.split())) == PARSER.parse_args(command.split())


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
