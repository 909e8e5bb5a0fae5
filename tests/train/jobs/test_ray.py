"""A real Ray cluster of two nodes on loopback, which have neither the toys nor any song."""

import json
import secrets
import socket
from pathlib import Path

import pytest
from song_files import chart
from wandb_files import wandb_runs

from endless_hero.suite import protocol
from endless_hero.train import evaluate, run_suite, sweep, train
from endless_hero.train.jobs.ray_workers import connected


@pytest.fixture
def address(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("RAY_AUTH_TOKEN", secrets.token_hex())  # or Ray writes one at home
    monkeypatch.setenv("RAY_worker_niceness", "0")  # or its workers starve on a busy machine
    cluster = pytest.importorskip("ray.cluster_utils").Cluster()
    try:
        for node in ("head", "second"):
            monkeypatch.setenv("TOY_NODE", node)
            monkeypatch.chdir(tmp_path_factory.mktemp(node))  # so that no relative path is shared
            cluster.add_node(
                num_cpus=1, num_gpus=0, node_ip_address="127.0.0.1", include_dashboard=False
            )
        monkeypatch.delenv("TOY_NODE")
        with connected(cluster.address):  # once, so that all sweeps share its workers
            yield cluster.address
    finally:
        cluster.shutdown()


def results(folder):
    return {path.name: json.loads(path.read_bytes()) for path in Path(folder).glob("results/*")}


def test_a_cluster_gives_the_local_numbers_also_when_a_worker_is_killed(
    address, sweep_file, saboteurs, monkeypatch, capsys
):
    assert address.startswith("127.0.0.1:")
    path = sweep_file(
        "seeds = [0, 1]\nmetric = 'return'",
        "action_bias = 0.0\n" + saboteurs("none", "die once", "raise"),
    )
    remote = sweep(path, "remote", ray=address)
    starts = [line.split() for line in Path("starts").read_text().splitlines()]
    assert {node for _, node in starts} == {"head", "second"}
    assert sum(name == "b" for name, _ in starts) >= 3
    local = sweep(path, "local", workers=0)
    assert remote["rows"] == local["rows"] and remote["failures"] == local["failures"]
    assert [row["seeds"] for row in remote["rows"]] == [2, 2, 0]
    assert remote["rows"][0]["low"] != remote["rows"][0]["high"]  # the numbers depend on the seed

    for run in Path("remote/trials").glob("*/summary.json"):
        twin = Path("local/trials", run.parent.name)
        assert results("remote")[f"{twin.name}.json"] == results("local")[f"{twin.name}.json"]
        assert Path(json.loads(run.read_bytes())["curve"]).is_file()

    base = f'[eval]\nplayer = "{run.parent}"\nepisodes = 3\nplayer_args.sample = true'
    (row,) = sweep(sweep_file("metric = 'return'", base=base), "scored", ray=address)["rows"]
    expected = evaluate(twin, episodes=3, player_args={"sample": True})
    assert row["iqm"] == expected["means"]["return"]

    Path("tune.chart").write_text(chart("192 = N 0 0"))
    song = 'env_args = { song = "tune.chart", difficulty = "expert" }\ncurriculum = "none"'
    assert sweep(sweep_file(rest=song), "songs", ray=address)["finished"] == 1
    (trial,) = Path("songs/trials").iterdir()
    assert train(run_dir=trial, resume=True, steps=320)["steps"] == 320

    # A user's core travels with a suite's climbs, and their results come back.
    monkeypatch.setitem(protocol.TIERS, "quick", protocol.Tier(2_048, (0,)))
    monkeypatch.setattr(protocol, "TWIN_STEPS", 2_048)
    climbed = run_suite(
        "toys:RunningSum", candidates=[{}], skills=["bind"], ray=address, wandb="disabled"
    )
    assert climbed["skills"]["bind"]["reach"] == [0] and not climbed["failures"]

    # It gets wandb's variables, and says what it waits for. Another cluster would be slow to start.
    monkeypatch.setenv("WANDB_ENTITY", "team")
    sweep(sweep_file(base='[eval]\nplayer = "silent"\nepisodes = 1', wandb="offline"), ray=address)
    assert [run.header.entity for run in wandb_runs(Path("sweeps"))] == ["team"]

    def press_ctrl_c(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("ray.wait", press_ctrl_c)
    with pytest.raises(KeyboardInterrupt):
        sweep(sweep_file(rest="[axes]\ndevice = ['cuda']"), "on a gpu", ray=address)
    assert "waiting for Ray to add a node with CPU=1 and GPU=1" in capsys.readouterr().err


def test_an_address_where_nothing_listens_is_refused_and_leaves_no_folder(sweep_file):
    pytest.importorskip("ray")
    with socket.socket() as deaf, pytest.raises(ValueError, match=r"cannot reach Ray .* refused"):
        deaf.bind(("127.0.0.1", 0))
        sweep(
            sweep_file(base='[eval]\nplayer = "oracle"'), ray=f"127.0.0.1:{deaf.getsockname()[1]}"
        )
    assert not Path("sweeps").exists()
