import json

import pytest
import torch
from PIL import Image
from runs import as_toml, outcome, signal_at
from toys import SMALL, trainer
from wandb_files import wandb_runs

from endless_hero.cli import main
from endless_hero.options import DIFFICULTIES
from endless_hero.train import train
from endless_hero.train.errors import TrainingInterrupted
from endless_hero.train.folders.run_folder import RunFolder
from endless_hero.train.jobs.trials import Trial, run_trial
from endless_hero.train.reports.charts import Chart
from endless_hero.train.runs import dashboard, promotions, summary
from endless_hero.train.runs.promotions import Promotions

FILMED = SMALL | {"gif": True, "interim_steps": 64}
ENDLESS = FILMED | {"env": "Endless-Hero-v0", "options": {"max_steps": 30}, "steps": 256}
ENDLESS["curriculum"] = "ladder"


@pytest.fixture(autouse=True)
def short_videos(monkeypatch):
    monkeypatch.setattr(promotions, "SECONDS", 0.2)
    monkeypatch.setattr(summary, "GIF_SECONDS", 0.05)


def videos(path):
    return {own.name: own.read_bytes() for own in path.glob("videos/*")}


def test_it_changes_nothing_that_is_learned_and_resumes_exactly(tmp_path, monkeypatch):
    train(run_dir=tmp_path / "whole", **FILMED)
    train(run_dir=tmp_path / "bare", **SMALL, interim_stages=0)
    signal_at(320, patch=monkeypatch.setattr)
    with pytest.raises(TrainingInterrupted):
        train(run_dir=tmp_path / "broken", **FILMED)
    train(run_dir=tmp_path / "broken", resume=True)

    weights, rows, _ = whole = outcome(tmp_path / "whole")
    assert outcome(tmp_path / "broken") == whole and outcome(tmp_path / "bare")[0] == weights
    assert videos(tmp_path / "broken") == videos(tmp_path / "whole")
    firsts = {row["curriculum/stage"]: row["step"] for row in reversed(rows)}
    names = {f"step-{step:013d}.gif" for stage, step in firsts.items() if stage}
    assert len(names) > 1 and videos(tmp_path / "whole").keys() == names
    assert Image.open(tmp_path / "whole/videos" / min(names)).n_frames == 2
    assert not videos(tmp_path / "bare")
    assert "eval/easy/accuracy" not in outcome(tmp_path / "bare")[1][-1]


def test_a_trial_films_no_promotion(tmp_path):
    assert "figures" in run_trial(Trial("train", {}, ENDLESS), tmp_path)
    assert RunFolder(tmp_path).metrics()[-1]["curriculum/stage"] > 0 and not videos(tmp_path)


def test_only_new_stages_are_filmed_and_endless_promotions_are_bounded():
    def filmed(stages):
        picker = Promotions(len(stages))
        rows = ({"step": step, "curriculum/stage": own} for step, own in enumerate(stages))
        return [left for row in rows if (left := picker.note(row)) is not None]

    assert filmed([0, 0.5, 1, 0, 1, 3, 3]) == [0, 1]
    many = filmed(range(1_000))
    assert many[:13] == [*range(12), 111] and len(many) == 21


@pytest.mark.draws
def test_an_endless_run_shows_what_matters_and_no_success(tmp_path, monkeypatch, capsys):
    drawn = []
    render = Chart.render
    monkeypatch.setattr(Chart, "render", lambda chart: drawn.append(chart.figure) or render(chart))
    monkeypatch.setattr(dashboard, "REDRAW_SECONDS", 0)
    toml = as_toml(tmp_path / "run.toml", ENDLESS | {"wandb": "offline"})
    path = tmp_path / "run"
    assert main(["train", str(toml), "--run-dir", str(path)]) == 0
    assert main(["eval", str(path), "--episodes", "1"]) == 0
    printed = capsys.readouterr().out.replace(str(path), "")
    assert "progress" in printed and "success" not in printed

    folder, (run,) = RunFolder(path), wandb_runs(path)
    logged = {key: value for row in run.rows for key, value in row.items()}
    assert not [key for key in logged if "success" in key]
    assert logged.keys() >= {"progress/easy", "learner/explained_variance", "model/weight_norm"}
    assert logged["promotion/caption"].startswith("leaving stage")
    agent = trainer(**ENDLESS).agent
    count = sum(weight.numel() for weight in agent.parameters())
    assert logged["model/parameters"] == folder.summary()["parameters"] == count
    assert folder.summary()["evaluation"]["easy"]["means"]["success"] == 0
    assert folder.metrics()[-1]["eval/target/success"] == 0

    assert len(drawn) == sum("curve/path" in row for row in run.rows) > 1
    panel = drawn[-1].axes[1]
    assert [text.get_text() for text in panel.get_legend().get_texts()] == list(DIFFICULTIES)
    for name, line in zip(DIFFICULTIES, panel.lines, strict=False):
        key = f"eval/{name}/progress"
        points = [[row["step"], row[key]] for row in folder.metrics() if key in row]
        assert len(points) == 4 and line.get_xydata().tolist() == points and key in logged


def test_success_stays_where_an_endless_game_has_a_goal(capsys):
    command = ["eval", "oracle", "--env", "Endless-Hero-v0", "--episodes", "1"]
    assert main([*command, "--option", "target_progress=1"]) == 0
    assert "success" in capsys.readouterr().out
    assert main([*command, "--cap", "50", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["means"]["success"] == 0


def test_explained_variance_on_paper():
    own = trainer(**SMALL)
    rollout = own.collector.collect(0)
    batch = own.learner.make_batch(rollout)
    own.learner.make_batch = lambda _: batch
    batch.returns = torch.arange(64.0).reshape(16, 4)
    batch.advantages = batch.returns / 2 + 7
    assert own.learner.update(rollout, 0)["explained_variance"] == pytest.approx(0.75)
    batch.returns = torch.ones(16, 4)
    assert "explained_variance" not in own.learner.update(rollout, 0)
