"""`load_agent`: a run's agent in the user's own loop."""

import shutil

import gymnasium as gym
import numpy as np
import pytest
import torch
from gymnasium.vector import AutoresetMode
from song_files import chart
from toys import CORES, SMALL, AnySpaces

from endless_hero import Driver
from endless_hero.train import evaluate, evaluation_seed, load_agent, train
from endless_hero.train.algorithms import LEARNERS
from endless_hero.train.algorithms.spaces import ActionCoder
from endless_hero.train.config.layers import ruled_out
from endless_hero.train.players.episodes import Seeds, play_episodes
from endless_hero.train.players.player import Player

TINY = SMALL | {"steps": 64, "eval_episodes": 0, "interim_episodes": 0}
NO_LADDER = {"curriculum": "none", "curriculum_args": {}}
# Unbiased and barely trained, it acts on all that it is given, so any slip in its inputs shows.
JUMPY = TINY | {"action_bias": 0.0, "last_action": True, "last_reward": True}
GAMES, EACH = 3, 3


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("jumpy")
    options = {"song_rows": [2, 3, 4], "difficulty": "hard"}
    train(run_dir=folder, **JUMPY | NO_LADDER | {"options": options})
    return folder


@pytest.fixture(scope="module")
def expected(run):
    """The returns of each game's episodes, in the loop that `eval` uses."""
    player = Player(run)
    played = play_episodes(player, player.task(), GAMES * EACH, Seeds.unseen(0), at_once=GAMES)
    returns = [[own.figures["return"] for own in played if own.game == game] for game in range(3)]
    assert len({total for game in returns for total in game}) > 3
    return returns


def play_alone(agent, seed, episodes=1):
    env, returns = gym.make(agent.env_id, **agent.env_args), []
    for episode in range(episodes):
        observation, _ = env.reset(seed=None if episode else seed)
        rewards, over = [], False
        while not over:
            observation, reward, terminated, truncated, _ = env.step(
                agent(observation, not rewards)
            )
            agent.observe_rewards(reward)
            rewards.append(reward)
            over = terminated or truncated
        returns.append(sum(rewards))
    return returns


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("kind", ["vector_entry_point", "sync"])
def test_it_plays_any_vector_env_as_eval_does(run, expected, kind, mode):
    agent, named = load_agent(run), {"autoreset_mode": mode}
    named = {"vector_kwargs": named} if kind == "sync" else named
    envs = gym.make_vec(agent.env_id, GAMES, kind, **agent.env_args, **named)
    driver, (observations, _) = Driver(agent, envs), envs.reset(seed=evaluation_seed(0))
    totals, returns = np.zeros(GAMES), [[] for _ in range(GAMES)]
    while min(map(len, returns)) < EACH:
        observations, rewards, terminated, truncated, _ = envs.step(driver.act(observations))
        driver.observe(rewards, terminated, truncated)
        totals += rewards
        for game in np.flatnonzero(ended := terminated | truncated):
            returns[game].append(totals[game])
        totals[ended] = 0
        if mode is AutoresetMode.DISABLED and ended.any():
            observations, _ = envs.reset(options={"reset_mask": ended})
    assert [own[:EACH] for own in returns] == expected


def test_it_plays_a_single_env_as_eval_does(run, expected):
    agent = load_agent(run)
    assert [play_alone(agent, evaluation_seed(0) + game, EACH) for game in range(3)] == expected


@pytest.mark.parametrize(
    "settings",
    [
        *({"model": model, "model_args": args} for model, args in CORES.values()),
        *({"algo": algo} for algo in LEARNERS if algo != "ppo"),
        {"env": "DuelHero-v0", **NO_LADDER},
        {"env": "GymHero-v0", "options": {"max_steps": 40}, **NO_LADDER},
    ],
    ids=lambda own: next(iter(own.values())),
)
def test_every_core_learner_and_game_loads_and_shows_its_outputs(settings, tmp_path):
    settings, unused = TINY | {"action_bias": 0.0} | settings, ruled_out(settings)
    train(run_dir=tmp_path, **{name: own for name, own in settings.items() if name not in unused})
    agent = load_agent(tmp_path)
    assert play_alone(agent, evaluation_seed(7)) == [
        evaluate(tmp_path, episodes=1, seed=7)["means"]["return"]
    ]
    observations, _ = gym.make_vec(agent.env_id, 2, **agent.env_args).reset(seed=0)
    actions = agent(observations, [True, True])
    best = agent.logits.argmax(dim=-1)
    if hasattr(agent.network, "combinations"):
        assert torch.equal(agent.values, agent.logits.amax(dim=-1))
        best = agent.network.combinations[best]
    else:
        assert agent.logits.exp().sum(dim=-1).numpy() == pytest.approx(1)
    assert best.tolist() == actions.tolist() and agent.values.shape == (2,)
    assert isinstance(agent.network, torch.nn.Module) and all(len(own) == 2 for own in agent.state)


def test_it_plays_nested_observations_and_box_actions_of_another_env(tmp_path):
    gym.register("LoadedSpaces-v0", AnySpaces)
    spaces = {"env": "LoadedSpaces-v0", "env_args": {"observations": 7, "actions": 3}}
    foreign = {"obs_type": None, "options": {}, "last_action": True, **NO_LADDER}
    train(run_dir=tmp_path, **TINY | spaces | foreign)
    agent = load_agent(tmp_path)
    assert play_alone(agent, 0)[0] >= 1 and agent.logits.shape == (1, 2)


@pytest.mark.parametrize("space", AnySpaces.ACTIONS[:4], ids=str)
def test_played_actions_are_read_back_as_the_agents_own(space):
    coder = ActionCoder(space)
    own = np.random.default_rng(0).uniform(size=(8, len(coder.counts))) * coder.counts
    own = own.astype(coder.blank(1).dtype)
    assert coder.of_env(coder.for_env(torch.tensor(own))) == pytest.approx(own, abs=1e-5)


def test_its_memory_follows_what_was_really_played_and_can_be_replaced(run):
    agent = load_agent(run)
    observations = np.zeros((2, *gym.make(agent.env_id, **agent.env_args).observation_space.shape))

    def second_values(between):
        between(agent(observations, [True, True]))
        agent.observe_rewards([0, 0])
        agent(observations, [False, False])
        return agent.values.tolist()

    plain = second_values(lambda _: None)
    assert second_values(agent.observe_actions) == plain
    assert second_values(lambda actions: agent.observe_actions(1 - actions)) != plain
    assert second_values(lambda _: setattr(agent, "state", (-agent.state[0],))) != plain


def test_sampling_follows_its_own_seed_and_leaves_torch_alone(run):
    before = torch.get_rng_state()
    first, again, other = (
        play_alone(load_agent(run, sample=True, seed=seed), 0, 3) for seed in (1, 1, 2)
    )
    assert first == again != other and torch.equal(before, torch.get_rng_state())


def test_it_loads_without_the_song_and_the_rival_that_it_trained_with(run, tmp_path):
    (song := tmp_path / "song.chart").write_text(chart("192 = N 0 0"))
    rival = shutil.copytree(run, tmp_path / "rival")
    files = {"options": {"song": str(song), "difficulty": "expert"}}
    files["env_args"] = {"opponents": str(rival)}
    train(run_dir=tmp_path / "run", env="DuelHero-v0", **TINY | NO_LADDER | files)
    song.unlink()
    shutil.rmtree(rival)
    observation, _ = gym.make("DuelHero-v0", obs_type="vector").reset(seed=0)
    assert load_agent(tmp_path / "run")(observation, True).shape == (6,)


def test_mistakes_in_a_loop_are_named(run):
    agent = load_agent(run)
    observations, _ = gym.make_vec("Hero-v0", 2, obs_type="vector").reset(seed=0)
    assert not hasattr(agent, "logits")
    with pytest.raises(ValueError, match=r"not uint8 of shape \(2, 84, 84, 3\)"):
        agent(np.zeros((2, 84, 84, 3), np.uint8), [True, True])
    with pytest.raises(ValueError, match="not float64"):
        load_agent("hero-agent")(np.zeros((84, 84, 3)), True)
    agent(observations, [True, True])
    with pytest.raises(ValueError, match="call observe_rewards"):
        agent(observations, [True, False])
    with pytest.raises(ValueError, match="in the middle of 2 games, not 1"):
        agent(observations[0], False)
    with pytest.raises(ValueError, match="did you mean 'blind-agent'"):
        load_agent("blind_agent")
