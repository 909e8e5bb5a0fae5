"""A user's own learner, and classes and objects in place of names."""

import gymnasium as gym
import pytest
import torch
from runs import outcome, signal_at
from toys import SMALL, RunningSum, trainer

from endless_hero.curricula import Uniform
from endless_hero.train import Callback, Ppo, train
from endless_hero.train.algorithms.optimizers import declared_for_muon
from endless_hero.train.errors import TrainingInterrupted
from endless_hero.train.folders.run_folder import RunFolder

NO_LADDER = {name: value for name, value in SMALL.items() if name != "curriculum_args"}


class Shrinking(Ppo):
    def __init__(self, cost=1.0):
        self.cost = cost

    def loss(self, batch):
        loss, metrics = super().loss(batch)
        size = sum(weight.square().sum() for weight in self.agent.core.parameters())
        return loss + self.cost * size, metrics | {"size": size}


class Forgetful(Ppo):
    def loss(self, batch):
        return super().loss(batch)[0]


@pytest.mark.parametrize("algo", [f"{__name__}:Shrinking", Shrinking, Shrinking(2.0)], ids=range(3))
def test_a_subclass_of_ppo_trains_by_its_loss_and_its_metrics_are_logged(algo, tmp_path):
    train(run_dir=tmp_path, **SMALL, algo=algo)
    sizes = [row["learner/size"] for row in RunFolder(tmp_path).metrics()]
    assert sizes == sorted(sizes, reverse=True) and sizes[-1] < 0.97 * sizes[0]


def test_it_resumes_exactly(tmp_path, monkeypatch):
    settings = SMALL | {"algo": f"{__name__}:Shrinking", "algo_args": {"cost": 0.01}}
    train(run_dir=tmp_path / "whole", **settings)
    signal_at(320, patch=monkeypatch.setattr)
    with pytest.raises(TrainingInterrupted):
        train(run_dir=tmp_path / "broken", **settings)
    train(run_dir=tmp_path / "broken", resume=True, algo=settings["algo"])
    assert outcome(tmp_path / "broken") == outcome(tmp_path / "whole")


def test_a_loss_without_metrics_is_named():
    with pytest.raises(ValueError, match=r"Forgetful.loss must return \(loss, metrics\)"):
        trainer(**SMALL, algo=Forgetful).iterate()


def test_objects_stand_where_names_do(tmp_path):
    class Counting(Callback):
        def on_update(self, trainer, row):
            row["mine/updates"] = trainer.step // trainer.update_steps

    scheduler = Uniform(stages=[{"bpm": 100}, {"bpm": 200}])
    env = gym.make("BlindHero-v0", obs_type="vector")
    parts = {"env": env, "model": RunningSum(16), "curriculum": scheduler, "algo": Ppo()}
    train(run_dir=tmp_path, **NO_LADDER | {"obs_type": None}, **parts, callbacks=[Counting()])
    rows = RunFolder(tmp_path).metrics()
    assert [row["mine/updates"] for row in rows] == list(range(1, 11))
    assert {key for row in rows for key in row if key.startswith("mix/")} == {
        "mix/bpm=100",
        "mix/bpm=200",
    }


@pytest.mark.parametrize("shape", [(48, 16), (3, 16, 16)])
def test_a_weights_optimiser_is_declared_and_does_not_follow_from_its_shape(shape):
    core = torch.nn.Module()
    core.gates, core.layer = torch.nn.Parameter(torch.zeros(shape)), torch.nn.Linear(2, 2)
    assert declared_for_muon(core) == ["layer.weight"]
    core.optimizer_for = {"gates": "muon", "layer": "adam"}
    assert declared_for_muon(core) == ["gates"]
    core.optimizer_for = {"gate": "muon"}
    with pytest.raises(ValueError, match="names no weight or layer"):
        declared_for_muon(core)
