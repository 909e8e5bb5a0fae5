import subprocess
import sys
import warnings

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env
from play import IDS, OBS_TYPES, assert_same, make, play_out


@pytest.mark.parametrize("obs_type", OBS_TYPES)
@pytest.mark.parametrize("env_id", IDS)
def test_gymnasiums_checker_gives_no_warning(env_id, obs_type, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        check_env(
            gym.make(env_id, obs_type=obs_type).unwrapped, skip_render_check=obs_type != "rgb"
        )
    assert [str(warning.message) for warning in caught] == []


def test_all_ids_share_their_spaces():
    for obs_type, shape in zip(OBS_TYPES, [(84, 84, 3), (84, 84, 1), (232,)], strict=True):
        envs = [gym.make(env_id, obs_type=obs_type) for env_id in IDS]
        assert {env.observation_space.shape for env in envs} == {shape}
        assert all(env.action_space == gym.spaces.MultiDiscrete([2] * 5) for env in envs)


def test_the_three_action_types_play_alike():
    plays = [
        play_out(make(action_type=kind), lambda step, info: info["ground_truth"])
        for kind in ("multi_discrete", "multi_binary")
    ]
    assert_same(plays[0], plays[1])
    assert_same(plays[0], play_out(make(action_type="discrete")))


BAD_FLAGS = [
    [0, 1],
    [0] * 6,
    [0, 0, 0, 0, 2],
    [0, 0, -1, 0, 0],
    [0.5] * 5,
    [np.nan] * 5,
    [2**70] * 5,
    1,
    "11111",
    None,
    [[0] * 5],
    [[0], [0, 1]],
]
BAD_NUMBERS = [32, -1, 1.5, 2**70, np.inf, "3", None, [1, 2]]


@pytest.mark.parametrize(
    ("action_type", "action"),
    [("multi_discrete", action) for action in BAD_FLAGS]
    + [("discrete", action) for action in BAD_NUMBERS],
    ids=str,
)
def test_a_malformed_action_is_refused_and_changes_nothing(action_type, action):
    env, envs = make(action_type=action_type), gym.make_vec("Hero-v0", 2, action_type=action_type)
    for game, bad in (env, action), (envs, [action, action]):
        game.reset(seed=0)
        before = game.get_state()
        with pytest.raises(ValueError, match=r"action.* must"):
            game.step(bad)
        assert_same(game.get_state(), before)


def test_stepping_before_reset_or_after_the_end_is_refused():
    env = make(max_steps=1)
    with pytest.raises(ResetNeeded, match="has not begun"):
        env.step(0)
    with pytest.raises(ResetNeeded, match="has not begun"):
        gym.make_vec("Hero-v0", 1).step([[0] * 5])
    play_out(env)
    with pytest.raises(ResetNeeded, match="episode is over"):
        env.step(0)


@pytest.mark.parametrize(
    ("kwargs", "message"),
    [
        ({"num_envs": 10**9}, "num_envs must be a whole number from 1 to 65,536"),
        ({"num_envs": 0}, "num_envs must be"),
        ({"obs_size": 31}, "obs_size must be a whole number from 32 to 1,024"),
        ({"obs_size": 10**6}, "obs_size must be"),
        ({"num_envs": 60_000, "obs_size": 1_024}, "the limit is 2 GiB"),
        ({"obs_type": "rbg"}, "did you mean 'rgb'"),
        ({"action_type": "box"}, "action_type must be one of"),
        ({"render_mode": "ansi"}, "render_mode must be one of"),
        ({"autoreset_mode": "never"}, "autoreset_mode must be one of"),
        ({"num_threads": 0}, "num_threads must be"),
        ({"max_episode_steps": 0}, "max_episode_steps must be"),
    ],
)
def test_sizes_past_the_limits_and_bad_arguments_are_refused(kwargs, message):
    with pytest.raises(ValueError, match=message):
        gym.make_vec("Hero-v0", **kwargs)


@pytest.mark.parametrize("limit", [{"max_steps": 30}, {"target_progress": 1}])
@pytest.mark.parametrize("env_id", IDS)
def test_a_limit_truncates_and_does_not_terminate(env_id, limit):
    *_, terminated, truncated, info = play_out(make(env_id, **limit))[-1]
    assert info["success"] == ("target_progress" in limit)
    # Standard encore asks one question, so its first progress is its own end.
    ends_itself = info["success"] and env_id == "EncoreHero-v0"
    assert (terminated, truncated) == (ends_itself, not ends_itself)


def test_info_holds_what_the_docs_say():
    env = make()
    first, middle, *_, last = (step[4] for step in play_out(env))
    always = {"hits", "score", "progress", "ground_truth", "ground_truth_known"}
    assert middle.keys() == always and middle["ground_truth"] in env.ground_truth_space
    assert first.keys() == always | {"song_seed", "task_id"}
    assert last.keys() - first.keys() == {
        "misses",
        "wrong",
        "best_streak",
        "success",
        "notes",
        "accuracy",
        "hit_rate",
        "memory_bits",
        "memory_span",
    }


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda state: state | {"game.rules.lanes": np.array([99], np.int32)}, "checksum"),
        (lambda state: {key: state[key] for key in state if key != "game.time"}, "checksum"),
        (lambda state: state | {"version": np.array(99)}, "format 99"),
        (lambda state: [1, 2], "must be the dict"),
    ],
)
def test_a_state_that_the_engine_did_not_make_is_refused(damage, message):
    env = make()
    env.reset(seed=0)
    with pytest.raises(ValueError, match=message):
        env.set_state(damage(env.get_state()))


def test_a_state_survives_a_file_without_pickle(tmp_path):
    env, other = make("SpotlightHero-v0"), make()
    observation, _ = env.reset(seed=0)
    np.savez(tmp_path / "state.npz", **env.get_state())
    with np.load(tmp_path / "state.npz", allow_pickle=False) as state:
        assert_same(other.set_state(state), observation)


def test_an_endless_game_keeps_a_state_of_constant_size():
    env = make("Endless-BlindHero-v0", difficulty="expert")
    play_out(env, options={"max_steps": 30})
    sizes = {key: value.nbytes for key, value in env.get_state().items() if key != "options"}
    assert play_out(env, options={"target_progress": 100})[-1][4]["success"]
    assert sizes.items() <= {key: value.nbytes for key, value in env.get_state().items()}.items()


def test_importing_and_stepping_load_no_heavy_library():
    program = (
        "import sys, gymnasium, endless_hero, endless_hero.curricula\n"
        "env = gymnasium.make('Hero-v0'); env.reset(); env.step([0] * 5)\n"
        "print({'torch', 'jax', 'pygame', 'wandb'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"
