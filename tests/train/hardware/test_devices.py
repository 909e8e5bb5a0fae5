"""The choice of device, on machines with a faked number of GPUs."""

from concurrent.futures import Future
from types import SimpleNamespace

import pytest
import torch

from endless_hero.train.hardware import devices
from endless_hero.train.jobs import ray_workers, runner
from endless_hero.train.jobs.trial_folder import TrialFolder
from endless_hero.train.jobs.trials import Trial


@pytest.fixture
def gpus(monkeypatch):
    def fake(count):
        monkeypatch.setattr(torch.cuda, "is_available", lambda: count > 0)
        monkeypatch.setattr(torch.cuda, "device_count", lambda: count)

    return fake


@pytest.mark.parametrize(
    ("count", "name", "expected", "by_nccl"),
    [
        (0, "auto", ["cpu", "cpu"], False),
        (1, "auto", ["cuda:0", "cuda:0"], False),
        (1, "CUDA", ["cuda:0", "cuda:0"], False),
        (2, "auto", ["cuda:0", "cuda:1"], True),
        (2, "cuda:1", ["cuda:1", "cuda:1"], False),
        (2, "cpu", ["cpu", "cpu"], False),
    ],
)
def test_two_ranks_ask_only_for_gpus_that_exist(count, name, expected, by_nccl, gpus, monkeypatch):
    gpus(count)
    monkeypatch.setenv("LOCAL_WORLD_SIZE", "2")
    assert [devices.resolve_device(name, rank) for rank in range(2)] == expected
    assert devices.ranks_have_own_gpus(name) == by_nccl


def trials(*names):
    return [Trial("train", {}, {"seed": seed, "device": name}) for seed, name in enumerate(names)]


@pytest.mark.parametrize(
    ("count", "name", "workers", "size", "expected"),
    [
        (0, "auto", None, 4, ["auto"] * 4),
        (1, "auto", None, 1, ["cuda:0"] * 4),
        (2, "auto", None, 2, ["cuda:0", "cuda:1"] * 2),
        (2, "cuda", 4, 4, ["cuda:0", "cuda:1"] * 2),
        (2, "cuda:1", None, 1, ["cuda:1"] * 4),
        (2, "cpu", None, 4, ["cpu"] * 4),
    ],
)
def test_a_local_study_spreads_over_the_gpus(
    count, name, workers, size, expected, gpus, monkeypatch, tmp_path
):
    gpus(count)
    sizes, sent = [], []

    def schedule(_, arguments):
        sent.append(arguments[0].device)
        (done := Future()).set_result({"figures": {}})
        return done

    def make_pool(size, **_):
        sizes.append(size)
        return SimpleNamespace(schedule=schedule, stop=list, join=list)

    monkeypatch.setattr(runner, "_cores", lambda: 16)
    monkeypatch.setattr("pebble.ProcessPool", make_pool)
    planned, folder = trials(*[name] * 4), TrialFolder(tmp_path)
    runner.Runner(workers, None).run(planned, folder)
    assert (sizes, sent) == ([size], expected)
    assert all("figures" in folder.result(trial.id) for trial in planned)


@pytest.mark.parametrize(
    ("cluster_gpus", "name", "device"),
    [(2, "auto", "cuda"), (0, "auto", "cpu"), (2, "cuda:1", "cuda"), (2, "cpu", "cpu")],
)
def test_on_ray_a_trial_reserves_the_gpu_that_it_uses_in_a_fresh_worker(
    cluster_gpus, name, device, monkeypatch, tmp_path
):
    ray, sent = pytest.importorskip("ray"), []

    def remote(task, args, kwargs, **options):
        sent.append((args[0].device, options.get("num_gpus", 0), task._max_calls))

    monkeypatch.setattr(ray.remote_function.RemoteFunction, "_remote", remote)
    monkeypatch.setattr(ray, "cluster_resources", lambda: {"GPU": cluster_gpus})
    monkeypatch.setattr(ray, "nodes", lambda: [])
    monkeypatch.setattr(ray, "wait", lambda running: (running, []))
    monkeypatch.setattr(ray, "get", lambda _: ({"error": "not run"}, {}))
    list(ray_workers.run_on_ray(trials(name), lambda _: tmp_path, 1))
    assert sent == [(device, *[int(device == "cuda")] * 2)]
