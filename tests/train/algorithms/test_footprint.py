import pytest
from toys import SMALL, trainer

from endless_hero.train.algorithms import footprint

TRANSFORMER = {"model": "transformer", "minibatches": 1}


@pytest.fixture(autouse=True)
def eight_gibibytes(monkeypatch):
    monkeypatch.setattr(footprint, "memory_of", lambda device: 2**33)


@pytest.mark.parametrize(
    ("settings", "largest"),
    [
        (TRANSFORMER | {"width": 8_192, "model_args": {"layers": 64}}, "the weights"),
        ({"algo": "dqn", "width": 8_192, "algo_args": {"layers": 64}}, "the weights"),
        (TRANSFORMER | {"num_envs": 8_192, "model_args": {"window": 4_096}}, "the core's state"),
        ({"model": "mlp", "width": 2_048, "num_envs": 16, "rollout_steps": 60_000}, "one batch"),
    ],
)
def test_a_run_that_cannot_fit_is_refused_by_its_largest_part(settings, largest):
    with pytest.raises(ValueError, match=f"and cpu has 8 GiB. Most is for {largest}"):
        trainer(**SMALL | settings)


def test_a_run_that_is_measured_and_fits_trains_as_it_would_have(monkeypatch):
    def first_row():
        return {
            key: value for key, value in trainer(**SMALL).iterate().items() if "time/" not in key
        }

    unmeasured = first_row()
    monkeypatch.setattr(footprint, "_SMALL", 0)
    assert first_row() == unmeasured
