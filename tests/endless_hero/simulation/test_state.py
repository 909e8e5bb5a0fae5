"""States and pickles outlive changes to the records, and a refused one changes nothing."""

import io
import pickle
import sys
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from play import assert_same

import endless_hero
from endless_hero.duel.arena import DUEL_STATE
from endless_hero.engine.records import UNSET
from endless_hero.simulation.columns import as_bytes
from endless_hero.simulation.state import STATE, nested, part, sealed
from endless_hero.storage.old_pickles import OLD_PLACES

RELEASED = Path(__file__).parents[2] / "released" / "0.1.0" / "envs"


def played(env_id="SpotlightHero-v0", seed=0, count=2, **kwargs):
    envs = gym.make_vec(env_id, count, obs_type="vector", **kwargs)
    envs.reset(seed=seed)
    envs.action_space.seed(seed)
    for _ in range(30 + seed):
        envs.step(envs.action_space.sample())
    return envs


def assert_refused(envs, state, message):
    before = envs.get_state()
    with pytest.raises(ValueError, match=message):
        envs.set_state(state)
    assert_same(envs.get_state(), before)


def test_fields_that_a_state_lacks_get_their_declared_defaults():
    envs = played()
    state = envs.get_state()
    for key in "game.meter", "game.flipped_row", "mode.spotlight.game.next_turn":
        del state[key]
    envs.set_state(sealed(state, STATE))
    state = envs.get_state()
    assert state["game.meter"].tolist() == [50, 50]
    assert state["game.flipped_row"].tolist() == [UNSET, UNSET]
    assert not state["mode.spotlight.game.next_turn"].any()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"game.later": np.zeros(2)}, "game.later, which this release does not know"),
        ({"game.time": np.zeros(1, int)}, "game.time is int64 of shape"),
        ({"modes": as_bytes(["lost"] * 9)}, "the mode lost is unknown"),
    ],
)
def test_a_sealed_state_that_does_not_fit_is_refused(change, message):
    assert_refused(played(), sealed(played(seed=1).get_state() | change, STATE), message)


@pytest.mark.parametrize("env_id", ["SpotlightHero-v0", "DuelHero-v0"])
def test_a_field_viewed_as_another_dtype_or_shape_is_refused(env_id):
    envs, state = played(env_id), played(env_id, seed=1).get_state()
    for key, array in state.items():
        if array.itemsize == 8 and key not in ("version", "checksum"):
            other = array.view(np.int64 if array.dtype == np.float64 else np.float64)
            for changed in other, array[None]:
                with pytest.raises(ValueError, match="checksum"):
                    envs.set_state(state | {key: changed})
    assert_same(envs.get_state(), played(env_id).get_state())


@pytest.mark.parametrize(
    ("key", "dtype"),
    [("game.time", float), ("game.rules.density", np.int64), ("game.rules.mode", np.float32)],
)
def test_so_is_one_of_format_1_whose_checksum_covers_only_bytes(key, dtype):
    state = dict(np.load(RELEASED / "single.npz"))
    assert_refused(played(count=1), state | {key: state[key].view(dtype)}, f"state's {key} is")


def test_a_duel_that_is_refused_at_any_stage_is_left_as_it_was():
    envs, state = (played("DuelHero-v0", seed, opponents=["eager", "patient"]) for seed in (0, 1))
    state = state.get_state()
    rival = sealed(part("rival.", state) | {"game.time": np.zeros(3, int)}, STATE)
    for change, message in (
        (nested("rival.", rival), "game.time"),
        ({"fighters.charge": np.zeros(1)}, "fighters.charge"),
        ({"starts": np.zeros(7, bool)}, "starts"),
        ({"opponent.1.memories": np.zeros(7, np.uint8)}, "does not fit the opponent patient"),
    ):
        assert_refused(envs, sealed(state | change, DUEL_STATE), message)


@pytest.mark.parametrize("env_id", ["EchoHero-v0", "GymHero-v0"])
def test_a_pickled_env_names_only_its_class_and_one_function(env_id):
    envs, named = gym.make_vec(env_id, 2, obs_type="vector", copy=False), set()
    envs.note = "a caller's own"

    class Recorder(pickle.Unpickler):
        def find_class(self, module, name):
            named.add(name if module.startswith("endless_hero") else None)
            return super().find_class(module, name)

    twin = Recorder(io.BytesIO(pickle.dumps(envs))).load()
    assert named - {None} == {"restore_env", type(envs).__name__} and twin.note == envs.note
    with pytest.raises(gym.error.ResetNeeded):
        twin.get_state()
    restore, (kind, document), _ = envs.__reduce_ex__(4)
    with pytest.raises(ValueError, match="the pickled env has format 99"):
        restore(kind, document | {"format": 99})


def test_every_class_that_old_pickles_name_is_found_and_hides_no_module():
    for module, places in OLD_PLACES.items():
        assert all(
            callable(getattr(sys.modules[f"endless_hero.{module}"], name)) for name in places
        )
        for root in map(Path, endless_hero.__path__):
            assert not (root / f"{module.replace('.', '/')}.py").exists()


def test_a_pickled_batch_has_a_version_and_a_later_one_is_refused():
    batch = played().batch
    attributes = batch.__getstate__()
    assert_same(pickle.loads(pickle.dumps(batch)).get_state(), batch.get_state())
    with pytest.raises(ValueError, match="the pickled env has format 99"):
        batch.__setstate__(attributes | {"format": 99})
