"""Datasets, read with Minari and played again as their users would."""

import hashlib
import json
import subprocess
import sys

import gymnasium as gym
import minari
import numpy as np
import pytest
from gymnasium.envs.classic_control import CartPoleEnv
from gymnasium.envs.registration import EnvSpec
from toys import SMALL

from endless_hero import load_song, replay
from endless_hero.bots import Reader
from endless_hero.cli import main
from endless_hero.envs.export import export_chart
from endless_hero.replay import Replay
from endless_hero.train import evaluate, make_dataset, train
from endless_hero.train.datasets import performances, recording
from endless_hero.train.players.episodes import Seeds

SHORT = {"song_rows": 4}


@pytest.fixture(autouse=True)
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "root"))
    return tmp_path / "root"


def replayed(result):
    """The dataset's episodes, each checked against its actions played on the dataset's env."""
    dataset = minari.load_dataset(result["dataset"])
    assert (len(dataset), dataset.total_steps) == (result["episodes"], result["steps"])
    env, episodes = dataset.recover_environment(), list(dataset)
    all_about = list(dataset.storage.get_episode_metadata(range(len(dataset))))
    for episode, about in zip(episodes, all_about, strict=True):
        first, _ = env.reset(seed=about["seed"], options=about.get("options"))
        assert all(env.action_space.contains(action) for action in episode.actions)
        seen, *outcome, infos = zip(*map(env.step, episode.actions), strict=True)
        stacked = recording._stack(env.observation_space, [first, *seen])
        np.testing.assert_equal(stacked, episode.observations)
        stored = episode.rewards, episode.terminations, episode.truncations
        assert np.array_equal(outcome, stored) and stored[1][-1] | stored[2][-1]
        assert about["rewards_sum"] == episode.rewards.sum()
        for key in episode.infos.keys() - {"mistake"}:
            assert np.array_equal(episode.infos[key][1:], [info[key] for info in infos])
    return episodes, all_about


def test_pictures_load_with_minari_alone_and_have_lost_nothing(capsys):
    words = "dataset reader --env BlindHero-v0 --obs-type rgb --episodes 2 --option song_rows=4"
    assert main([*words.split(), "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["dataset"] == "blindhero-reader-v0" and result["means"]["accuracy"] == 1
    episodes, _ = replayed(result)
    assert result["bytes"] < sum(episode.observations.nbytes for episode in episodes) / 2
    program = (
        "import sys, hashlib; sys.modules['endless_hero'] = None; import minari\n"
        "print(hashlib.sha256(minari.load_dataset(sys.argv[1])[1].observations).hexdigest())"
    )
    digest = subprocess.check_output([sys.executable, "-c", program, result["dataset"]], text=True)
    assert digest.strip() == hashlib.sha256(episodes[1].observations).hexdigest()


def test_episodes_are_distinct_repeatable_and_not_those_of_evaluation(monkeypatch):
    settings = {"episodes": 5, "options": SHORT | {"difficulty": ["easy", "hard"]}}
    first, about = replayed(make_dataset("oracle", env_args={"copy": False}, **settings))
    monkeypatch.setattr(performances, "MAX_GAMES", 2)
    again = make_dataset("oracle", **settings)
    assert again["dataset"] == "hero-oracle-v1" and again["privileged"]
    np.testing.assert_equal(*([vars(own) for own in one] for one in (first, replayed(again)[0])))
    assert len({episode.infos["song_seed"][0] for episode in first}) == 5
    assert {episode.infos["difficulty_index"][0] for episode in first} == {0, 1}
    assert abs(about[0]["seed"] - Seeds.unseen(0).games) > 10**6


@pytest.mark.parametrize("action_type", ["discrete", "multi_discrete"])
def test_the_chosen_share_of_steps_has_one_live_lane_changed(action_type):
    settings = {"options": {"can_fail": False}, "env_args": {"action_type": action_type}}
    result = make_dataset("oracle", episodes=6, mistakes=0.2, **settings)
    assert result["mistaken_steps"] / result["steps"] == pytest.approx(0.2, abs=0.03)
    assert result["means"]["accuracy"] < 0.6
    for episode in replayed(result)[0]:
        due = episode.infos["ground_truth"][:-1].astype(int) @ (1 << np.arange(5))
        lanes = episode.actions
        changes = due ^ (lanes if lanes.ndim == 1 else lanes @ (1 << np.arange(5)))
        assert np.array_equal(changes > 0, episode.infos["mistake"][1:])
        assert set(changes) == {0, 1, 2, 4}


def test_a_policy_is_told_what_was_really_played():
    class Silent:
        def __init__(self):
            self.told = []

        def __call__(self, observations, starts):
            return np.zeros((len(starts), 5), int)

        def observe_actions(self, actions):
            self.told.append(actions[0])

    result = make_dataset(policy := Silent(), obs_type="vector", episodes=1, mistakes=0.5)
    assert np.array_equal(policy.told, replayed(result)[0][0].actions) and np.any(policy.told)


@pytest.mark.parametrize("limit", [{"cap": 50}, {"env_args": {"max_episode_steps": 50}}])
def test_an_endless_episode_is_cut_off_with_its_figures(limit):
    (episode,), _ = replayed(make_dataset("reader", "Endless-Hero-v0", episodes=1, **limit))
    assert len(episode) == 50 and episode.truncations[-1] and episode.infos["accuracy"][-1] == 1


def test_a_shipped_agent_plays_by_its_name():
    result = make_dataset("blind-agent", episodes=2, options=SHORT)
    assert len(replayed(result)[0]) == 2 and result["means"]["accuracy"] > 0.9


def test_a_solo_player_in_a_duel_is_told_its_lanes_without_the_attack(monkeypatch):
    told = []
    monkeypatch.setattr(Reader, "observe_actions", lambda _, actions: told.append(actions[0]))
    result = make_dataset("reader", "DuelHero-v0", episodes=1, options=SHORT, mistakes=0.5)
    assert np.array_equal(told, replayed(result)[0][0].actions[:, :5])


def test_duels_repeat_against_an_opponent_that_draws_its_actions():
    opponents = {"opponents": ["random", "eager"]}
    result = make_dataset("reader", "DuelHero-v0", episodes=3, options=SHORT, env_args=opponents)
    assert {episode.infos["opponent_index"][0] for episode in replayed(result)[0]} == {0, 1}


@pytest.mark.parametrize("env", ["Hero-v0", "CartPole-v1", "Blackjack-v1"])
def test_a_run_plays_its_own_env(env, tmp_path):
    own = {} if env == "Hero-v0" else {"obs_type": None, "options": {}, "curriculum_args": {}}
    train(run_dir=tmp_path / "my run", **SMALL | own | {"env": env, "steps": 64})
    sampling = {"player_args": {"sample": True}, "mistakes": 0.3}
    result = make_dataset(tmp_path / "my run", episodes=3, **sampling)
    assert result["dataset"] == f"{env[:-3].lower()}-my-run-v0" and len(replayed(result)[0]) == 3


@pytest.fixture
def replays(tmp_path):
    """Two ids, a song file, lists, a game that was left early, and a duel."""
    folder, chart = tmp_path / "people", tmp_path / "notes.chart"
    folder.mkdir(), chart.write_text(export_chart("Hero-v0", SHORT))
    games = [
        ("Hero-v0", SHORT | {"difficulty": ["easy", "hard"], "max_steps": [900, 990]}, 900),
        ("Endless-BlindHero-v0", {"steps_per_second": 60}, 130),
        ("Hero-v0", {"song": str(chart)}, 900),
    ]
    for seed, (env_id, options, most) in enumerate(games):
        env, actions, over = replay.make_env(env_id, options), [], False
        _, info = env.reset(seed=seed)
        while not over and len(actions) < most:
            actions.append(int(info["ground_truth"] @ (1 << np.arange(5))))
            *_, over, _, info = env.step(actions[-1])
        played = Replay(env_id, options, seed, actions, "Zoë", True, info["score"])
        replay.save(played, folder / f"{seed}.json")
    rival = {"rival": "Sam", "rival_actions": [4, 2, 1] * 15}
    replay.save(Replay("DuelHero-v0", SHORT, 7, [0] * 45, "Zoë", **rival), folder / "duel.json")
    return folder


def test_a_folder_of_replays_keeps_each_game_and_who_played_it(replays):
    with pytest.warns(UserWarning, match=r"left out.*duel\.json"):
        result = make_dataset(replays, name="lab/people/first-v0")
    episodes, all_about = replayed(result)
    for seed, (episode, about) in enumerate(zip(episodes, all_about, strict=True)):
        scored = evaluate(replays / f"{seed}.json")["means"]
        assert (episode.rewards.sum(), len(episode)) == (scored["return"], scored["length"])
        assert episode.infos["score"][-1] == scored["score"] > 0
        assert (about["player"], about["by_person"]) == ("Zoë", True)
    assert [episode.truncations[-1] for episode in episodes] == [False, True, False]
    assert list(minari.list_local_datasets()) == ["lab/people/first-v0"]
    assert minari.namespace.list_local_namespaces() == ["lab", "lab/people"]


def test_replays_take_mistakes_and_duels_keep_their_rivals_presses(replays):
    erring = make_dataset(replays, "Hero-v0", mistakes=0.5)
    assert len(replayed(erring)[0]) == 2 and erring["means"]["accuracy"] < 0.5
    (duel,), _ = replayed(make_dataset(replays, "DuelHero-v0"))
    rival_score = evaluate(replays / "duel.json")["means"]["rival_score"]
    assert duel.infos["rival_score"][-1] == rival_score != 0


def test_minaris_own_collector_records_a_fixed_info():
    program = (
        "import gymnasium as gym, minari\n"
        "env = gym.make('endless_hero:Hero-v0', obs_type='vector', max_steps=5, fixed_info=True)\n"
        "env = minari.DataCollector(env, record_infos=True)\n"
        "env.reset()\n"
        "for _ in range(5): env.step(env.action_space.sample())\n"
        "assert env.create_dataset('mine-v0')[0].infos['notes'].nonzero()[0].tolist() == [5]"
    )
    subprocess.run([sys.executable, "-c", program], check=True)  # apart, since it imports JAX


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--mistakes 1.5", "mistakes must be a number from 0 to 1"),
        ("--mistakes nan", "mistakes must be"),
        ("--episodes 0", "episodes must be"),
        ("--seed -1", "seed must be"),
        ("--name no-version", "name must be like"),
        ("--name ../out-v0", "name must be like"),
        ("--name kept-v0", "kept-v0 exists"),
        ("--option dificulty=hard", "did you mean 'difficulty'"),
        ("--player-arg memory_steps=-1", "memory_steps must be"),
        ("--env Nothing-v0", "cannot make the env"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_left_or_lost(words, message, root, capsys):
    (root / "kept-v0").mkdir(parents=True)
    assert main(["dataset", "reader", *words.split()]) == 2
    assert message in capsys.readouterr().err
    assert [path.name for path in root.rglob("*")] == ["kept-v0"]


def test_what_could_not_be_played_again_is_refused(replays, tmp_path, root, monkeypatch):
    with pytest.raises(ValueError, match="must be given by name"):
        make_dataset("oracle", options={"song": load_song(tmp_path / "notes.chart")})
    (tmp_path / "notes.chart").write_text(export_chart("Hero-v0", SHORT, seed=1))
    with pytest.raises(ValueError, match=r"2\.json.*has changed"):
        make_dataset(replays, "Hero-v0")

    class Unseeded(CartPoleEnv):
        def step(self, action):
            return super().step(action)[0], np.random.default_rng().random(), True, False, {}

    monkeypatch.setitem(gym.registry, "Unseeded-v0", EnvSpec("Unseeded-v0", "unseeded:Env"))
    monkeypatch.setitem(sys.modules, "unseeded", type("Module", (), {"Env": Unseeded}))
    with pytest.raises(ValueError, match="went otherwise"):
        make_dataset("random", "Unseeded-v0", episodes=1)
    many_seeds = Replay("Hero-v0", {"song_seed": range(8_001)}, 0, [0], "Sam")
    with pytest.raises(ValueError, match="64,008 bytes of song_seed"):
        make_dataset(replay.save(many_seeds, tmp_path))
    monkeypatch.setattr(recording, "MAX_EPISODE_BYTES", 1_000)
    with pytest.raises(ValueError, match="the limit is"):
        make_dataset("oracle", episodes=1)
    assert not list(root.iterdir())


def test_without_minari_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "minari", None)
    monkeypatch.delitem(sys.modules, "endless_hero.train.datasets.minari_folder", raising=False)
    monkeypatch.delattr("endless_hero.train.datasets.minari_folder", raising=False)
    with pytest.raises(ValueError, match=r"pip install \"\.\[dataset\]\""):
        make_dataset("reader")
