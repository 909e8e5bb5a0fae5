"""A program written against 0.1.0. Only the changelog's upgrade steps may be applied to it."""

import contextlib
import io
import json
from pathlib import Path

import gymnasium as gym
import numpy as np

import endless_hero
from endless_hero import replay
from endless_hero.bots import BOTS, Oracle, Reader
from endless_hero.cli import main
from endless_hero.curricula import SCHEDULERS, CurriculumWrapper, Ladder, VectorCurriculumWrapper
from endless_hero.curricula.scheduler import EpisodeResult, Scheduler
from endless_hero.duel import parallel_env
from endless_hero.envs.sb3 import HeroVecEnv
from endless_hero.floors import guessing_floor
from endless_hero.gym_hero.art import preprocess
from endless_hero.looks import LEVELS, LOOKS
from endless_hero.models import CORES, Gru
from endless_hero.models.core import Core, State
from endless_hero.policy import Policy
from endless_hero.songs import is_library, load_library, load_song
from endless_hero.train import TrainConfig, evaluate, profile, report, train
from endless_hero.train.studies.balance import balance
from endless_hero.train.studies.round_robin import round_robin

SHORT = {"song_rows": 2}


def command(line):
    with contextlib.redirect_stdout(io.StringIO()) as output:
        assert main([*line.split(), "--json"]) == 0
    return json.loads(output.getvalue())


def envs():
    env = gym.make("endless_hero:Endless-BlindHero-v0", obs_type="vector", action_type="discrete")
    env.reset(seed=1, options={"difficulty": "hard", "hidden_steps": [4, 8]})
    state = env.unwrapped.get_state()
    first = env.step(3)[0]
    env.unwrapped.set_state(state)
    yield "state", np.array_equal(first, env.step(3)[0])

    batch = gym.make_vec("EchoHero-v0", 2, obs_type="vector", autoreset_mode="same_step")
    endless_hero.set_options(batch, [{"task_id": 5}, {"task_id": 6}])
    yield "task ids", batch.reset(seed=0)[1]["task_id"].tolist()
    for name in ("entry_point", "vector_entry_point"):
        module = {"entry_point": "env:HeroEnv", "vector_entry_point": "vector_env:HeroVectorEnv"}
        gym.register(f"Mine_{name}-v0", **{name: f"endless_hero.{module[name]}"})
    yield "own id", gym.make("Mine_entry_point-v0", obs_type="vector").reset()[0].shape
    yield "own batch", gym.make_vec("Mine_vector_entry_point-v0", 3, obs_type="vector").num_envs

    yield "sb3", HeroVecEnv("Hero-v0", 2, obs_type="vector").reset().shape
    yield "duel", sorted(parallel_env(obs_type="vector").reset(seed=0)[0])
    yield "paper", preprocess(gym.make("GymHero-v0").reset(seed=0)[0]).shape
    yield "floor", round(guessing_floor(mode="blind", difficulty="easy")["accuracy"], 4)
    yield "looks", [len(LOOKS), len(LEVELS)]


def curricula():
    ladder = Ladder(ranges={"hidden_steps": [1, 3]}, window=1, promote_at=0.5)
    ladder.record(EpisodeResult({"hidden_steps": 1}, None, {"accuracy": 1.0}, 0.0, 1))
    yield "stage", ladder.metrics()["stage"]
    single = CurriculumWrapper(gym.make("BlindHero-v0", obs_type="vector"), ladder)
    yield "wrapped", single.reset(seed=0)[1]["song_seed"]
    batch = VectorCurriculumWrapper(gym.make_vec("BlindHero-v0", 2, obs_type="vector"), ladder)
    yield "wrapped batch", batch.reset(seed=0)[1]["song_seed"].tolist()
    yield "schedulers", list(SCHEDULERS)[:7]
    yield "protocols", [hasattr(Scheduler, "propose"), callable(Core), callable(Policy)]


def songs():
    Path("songs").mkdir()
    Path("songs/a.chart").write_text(endless_hero.export_chart("Hero-v0", {"song_rows": 8}, seed=2))
    yield "notes", load_song("songs/a.chart").notes("easy").lane.tolist()
    yield "library", [is_library("songs"), len(load_library("songs").songs)]
    game = replay.Replay("Hero-v0", SHORT, seed=0, actions=[0] * 23 + [7, 0], player="a script")
    yield "replay", replay.score(replay.load(replay.save(game, "game.json")))["score"]
    yield "eval replay", command("eval game.json --versus reader guesser")["groups"][2]["means"]


def players():
    yield "bots", [BOTS["oracle"] is Oracle, CORES["gru"] is Gru, State is not None]
    forgetful = evaluate(
        Reader, "BlindHero-v0", obs_type="vector", episodes=3, player_args={"memory_steps": 1}
    )
    yield "forgetful", forgetful["means"]
    yield "random", evaluate("random", "Endless-Hero-v0", episodes=130, seed=4, cap=50)["means"]
    yield "solo in a duel", evaluate("reader", "DuelHero-v0", episodes=2)["means"]
    points = profile("guesser", options=SHORT, delays=[4], riff_lengths=[], episodes=4)
    yield "profile", points["sweeps"][0]["points"][0]["player"]["accuracy"]
    duels = round_robin(["eager", {"player": "patient", "waits_for": 3}, "random"], games=4)
    yield "round robin", [[row["wins"], row["mean_lead"]] for row in duels["pairs"]]
    versions = balance(options=SHORT, episodes=20, replays=False)["series"][0]["versions"]
    yield "balance", [[own["mean"] for own in row["scores"].values()] for row in versions]


def training():
    small = {"obs_type": "vector", "width": 8, "num_envs": 4, "steps": 64, "wandb": "disabled"}
    summary = train("blind-gru", run_dir="runs/a", eval_episodes=1, gif=False, **small)
    yield "train", [summary["steps"], list(summary["evaluation"]), TrainConfig().model]
    flags = "--obs-type vector --width 8 --num-envs 4 --steps 64 --no-gif --wandb disabled"
    flags += " --option song_rows=2 --model mlp --model-arg frames=2 --eval-episodes 1"
    yield "flags", command(f"train --run-dir runs/b --learning_rate=0.01 {flags}")["steps"]
    yield "resume", command("train --run-dir runs/b --resume --steps 128")["steps"]
    yield "eval", command("eval runs/b --episodes 2 --player-arg sample=true")["episodes"]
    yield "report", report("runs")["finished"]


def results():
    """Call this in an empty folder."""
    parts = envs, curricula, songs, players, training
    return json.loads(json.dumps({name: value for part in parts for name, value in part()}))
