"""A program written against 0.2.0's docs, for what they add to 0.1.0's. Never edit it."""

import contextlib
import importlib
import io
import json

import gymnasium as gym
import minari
import numpy as np
import torch

import endless_hero
from endless_hero import Driver, suite
from endless_hero.bots import Reader
from endless_hero.cli import main
from endless_hero.curricula import Learnability, VectorCurriculumWrapper
from endless_hero.envs.sb3 import HeroVecEnv
from endless_hero.floors import guessing_floor
from endless_hero.models import check_core
from endless_hero.proofs import prove
from endless_hero.train import evaluate, evaluation_seed, load_agent, make_dataset, train
from endless_hero.train.studies.balance import balance
from endless_hero.train.studies.round_robin import round_robin

SHORT = {"song_rows": 2}
NAMES = {  # those of docs/api.md, but for JAX's env, whose threads would not survive a fork
    "": "ENV_IDS Driver Policy Song SongError export_chart load_library load_song register_mode"
    " set_options",
    ".bots": "BOTS Eager Guesser Oracle Patient Random Reader Silent",
    ".checks": "Whole",
    ".curricula": "SCHEDULERS Adr CurriculumWrapper EpisodeResult Ladder Learnability"
    " LearningProgress LevelReplay Linear Paced Scheduler Uniform VectorCurriculumWrapper",
    ".duel": "parallel_env",
    ".engine.native.compiled": "rule",
    ".engine.records": "CALL_BAR Small",
    ".engine.rules.rows": "mix row_notes",
    ".gym_hero.art": "preprocess",
    ".looks": "LEVELS LOOKS Look parse_look",
    ".models": "CORES Core Gru Lstm Mlp State Transformer check_core",
    ".modes.mode": "Mode Size",
    ".modes.shared.minds": "Mind",
    ".modes.shared.quiz": "QuizGame QuizRules advance_by ask call due_next fit_quiz"
    " floor_of_guesses guess notes_now_due quiz_fields rest show",
    ".options": "Options option",
    ".proofs": "FixedLag Proof best_fixed_lag fair no_fixed_lag no_leak prove twin",
    ".replay": "Replay load load_all save score",
    ".songs": "Library Notes Section Song SongError files_of is_library load_library"
    " load_song skipped_in",
    ".suite": "NAME SKILLS TIERS Skill SkillEnv reference score",
    ".train": "TrainConfig evaluate evaluation_seed generalize generalize_runs load_agent"
    " make_dataset profile report report_suites run_suite sweep train",
    ".train.players.loaded": "LoadedAgent",
}


class Trace(torch.nn.Module):
    def __init__(self, width, decay=0.9):
        super().__init__()
        self.width, self.decay = width, decay

    def initial_state(self, batch):
        return (torch.zeros(batch, self.width),)

    def forward(self, inputs, state, starts):
        (trace,), outputs = state, []
        for step, start in zip(inputs, starts, strict=True):
            trace = self.decay * trace * ~start[:, None] + step
            outputs.append(trace)
        return torch.stack(outputs), (trace,)


def command(line):
    with contextlib.redirect_stdout(io.StringIO()) as output:
        assert main([*line.split(), "--json"]) == 0
    return json.loads(output.getvalue())


def names():
    for path, words in NAMES.items():
        module = importlib.import_module(f"endless_hero{path}")
        yield module.__name__, [word for word in words.split() if not hasattr(module, word)]


def envs():
    timing = {"jitter": 8, "hidden_steps": 8, "curtain_steps": 4, "pay_at": "end"}
    env = gym.make("BlindHero-v0", obs_type="vector", **SHORT, **timing)
    driver = Driver(Reader(env), env)
    (observation, info), rewards, ended = env.reset(seed=0), [], False
    while not ended:
        observation, reward, terminated, truncated, info = env.step(driver.act(observation))
        driver.observe(reward, terminated, truncated)
        rewards.append(reward)
        ended = terminated or truncated
    yield "driven bot", [len(rewards), rewards[-1], info["accuracy"], info["memory_span"]]

    lists = {"difficulty": ["easy", "hard"]}
    batch = gym.make_vec("Hero-v0", 3, obs_type="vector", fixed_info=True, **lists)
    yield "fixed info", batch.reset(seed=0)[1]["difficulty_index"].tolist()
    yield "sb3", HeroVecEnv("Hero-v0", 2, obs_type="vector").reset().shape
    yield "ids", [f"Endless-{mode}Hero-v0" in endless_hero.ENV_IDS for mode in ("Encore", "Cue")]
    yield "floor", round(guessing_floor(mode="capo", difficulty="hard")["accuracy"], 4)
    proofs = prove("BlindHero-v0", song_rows=8)
    yield "proofs", {name: bool(proof) for name, proof in proofs.items()}

    scheduler = Learnability(ranges={"hidden_steps": [1, 12]})
    wrapped = VectorCurriculumWrapper(gym.make_vec("BlindHero-v0", 2, obs_type="vector"), scheduler)
    yield "wrapped batch", wrapped.reset(seed=0)[0].shape


def agents():
    agent = load_agent("blind-agent")
    batch = gym.make_vec(agent.env_id, 2, **agent.env_args | SHORT)
    driver = Driver(agent, batch)
    (observations, _), returns = batch.reset(seed=evaluation_seed(0)), 0
    for _ in range(28):
        observations, rewards, terminated, truncated, _ = batch.step(driver.act(observations))
        driver.observe(rewards, terminated, truncated)
        returns += rewards
    yield "driven agent", returns.tolist()
    yield "inside", [agent.logits.shape, agent.values.shape, agent.state[0].shape, agent.privileged]
    yield "shipped", evaluate("blind-agent", episodes=2, options=SHORT)["means"]["return"]
    scored = command("eval blind-agent --episodes 2 --option song_rows=2")
    yield "shipped by flag", scored["means"]["return"]


def skills():
    games = suite.SkillEnv("recall", num_envs=4, tier="quick", seed=101)
    games.examine(lambda observations, starts: np.zeros((len(observations), 5), int))
    games.reset()
    yield "skill env", [games.step(np.zeros((4, 5), int))[0].shape, games.is_spent]
    result = suite.score(make_policy=lambda envs: Reader(envs, memory_steps=8), skills=["queue"])
    yield "reach", result["skills"]["queue"]["reach"]
    yield "suite", [suite.NAME, list(suite.SKILLS), list(suite.TIERS)]
    yield "core", check_core(Trace, decay=0.8)


def studies():
    made = make_dataset("reader", episodes=2, options=SHORT, mistakes=0.03, directory="datasets")
    dataset = minari.MinariDataset(made["path"] + "/data")
    yield "dataset", [dataset.total_steps, dataset[0].infos["mistake"].nonzero()[0].tolist()]
    yield "round robin", round_robin(["eager", "random"], games=2)["pairs"][0]["wins"]
    yield "balance", balance(options=SHORT, episodes=20, replays=False)["passed"]


def training():
    small = {"num_envs": 4, "rollout_steps": 16, "steps": 64, "eval_episodes": 1, "gif": False}
    task = {"env": "BlindHero-v0", "options": SHORT, "wandb": "disabled"}
    yield "recipe", train("memory", run_dir="runs/a", model="lru", **task, **small)["steps"]
    flags = "--num-envs 4 --rollout-steps 16 --steps 64 --eval-episodes 1 --no-gif"
    flags += " --wandb disabled --option song_rows=2"
    paced = "memory --env BlindHero-v0 --curriculum paced --target hidden_steps=20 bpm=150"
    yield "paced", command(f"train {paced} --run-dir runs/b --auto-resume {flags}")["steps"]
    warm = "memory --init-from blind-agent --env SpotlightHero-v0"
    yield "warm start", command(f"train {warm} --run-dir runs/c {flags}")["steps"]
    yield (
        "loaded run",
        [load_agent(run, sample=True, seed=1).env_id for run in ("runs/a", "runs/c")],
    )


def results():
    """Call this in an empty folder."""
    parts = names, envs, agents, skills, studies, training
    return json.loads(json.dumps({name: value for part in parts for name, value in part()}))
