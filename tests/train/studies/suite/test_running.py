import json
import shutil
import sys
from pathlib import Path

import pytest
from runs import contents, outcome, signal_at
from wandb_files import wandb_runs

from endless_hero.cli import main
from endless_hero.curricula import SCHEDULERS
from endless_hero.models import CORES
from endless_hero.models.core import count_reals
from endless_hero.suite import SKILLS, protocol
from endless_hero.suite.results import read_entrants
from endless_hero.suite.suites import MEMORY
from endless_hero.train import Ppo, report_suites, run_suite
from endless_hero.train.config import make_config
from endless_hero.train.errors import TrainingFailed
from endless_hero.train.folders.run_folder import RunFolder
from endless_hero.train.hardware.ranks import Ranks
from endless_hero.train.jobs.climbs import ClimbResult
from endless_hero.train.runs.session import open_trainer
from endless_hero.train.runs.trainer import Trainer
from endless_hero.train.studies.suite import recipe, tuning

HERE = {"workers": 0, "wandb": "disabled"}
FLAGS = ["--workers", "0", "--wandb", "disabled"]
MY_CORE = """
import torch

class Core(torch.nn.Module):
    def __init__(self, width, gain=1.0):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.full((3,), gain))

    def initial_state(self, batch):
        return (torch.zeros(batch, 5),)

    def forward(self, inputs, state, starts):
        return inputs * self.weight[0], state
"""


class Halved(Ppo):
    def loss(self, batch):
        loss, metrics = super().loss(batch)
        return loss / 2, metrics


def test_the_command_prints_each_seeds_reach_and_does_nothing_twice(tiny, capsys):
    command = ["suite", "--model", "mlp", "--json", *FLAGS]
    assert main(command) == 0
    printed = capsys.readouterr()
    result = json.loads(printed.out)
    assert (result["suite"], result["score"]) == ("memory-v2", 0)
    assert list(result["skills"]) == list(SKILLS)
    assert result["skills"]["queue"] == {"unit": "rows", "seeds": [0], "reach": [0]}
    assert "[1/14] skill=delay seed=0: done (about 0:" in printed.err
    assert Path("suites/mlp-quick/report/report.html").exists()

    before = contents(Path("suites/mlp-quick/trials"))
    assert main([*command, "--seeds", "0", "5", "--skills", "bind"]) == 0
    printed = capsys.readouterr()
    assert "3 trials in suites/mlp-quick, 2 already done" in printed.err
    assert json.loads(printed.out)["skills"]["bind"]["seeds"] == [0, 5]
    assert before.items() <= contents(Path("suites/mlp-quick/trials")).items()


def test_a_core_learns_its_way_up_the_first_rung(monkeypatch, tiny):
    monkeypatch.setitem(protocol.TIERS, "quick", protocol.Tier(24_576, (0,)))
    monkeypatch.setattr(protocol, "EXAM_GAP", 8_192)
    monkeypatch.setattr(recipe, "LEARNER", recipe.LEARNER | {"num_envs": 32, "width": 32})
    result = run_suite("filter", skills=["recall"], directory="here", **HERE)
    assert result["skills"]["recall"]["reach"][0] >= 1
    (run,) = Path("here/trials").glob("recall-0-*")
    stages = [row["curriculum/stage"] for row in RunFolder(run).metrics()]
    assert stages[0] == 0 and stages[-1] == result["skills"]["recall"]["reach"][0]


@pytest.mark.parametrize("curriculum", [None, "plr"])
def test_a_stopped_climb_resumes_exactly(tiny, monkeypatch, curriculum):
    asked = {"skills": ["recall"], "curriculum": curriculum, **HERE}
    run_suite(directory="whole", **asked)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt, match="same study"):
        signal_at(256, patch=patch.setattr)
        run_suite(directory="stopped", **asked)
    run_suite(directory="stopped", **asked)

    def without_the_clock(folder):
        weights, rows, climb = outcome(next(Path(folder).glob("trials/recall-0-*")))
        climb = json.loads(climb)
        del climb["seconds"], climb["outcome"]["seconds"]
        return weights, rows, climb

    assert without_the_clock("whole") == without_the_clock("stopped")


@pytest.mark.parametrize("name", SCHEDULERS)
def test_every_curriculum_can_choose_the_rungs(tiny, name):
    entry = recipe.core_entry({"model": "mlp", "curriculum": name}, "quick", "vector", "now", None)
    trial = recipe.make_trial(entry, SKILLS["search"], 0, False, {"device": "cpu"})
    with open_trainer(make_config(trial.settings), Ranks()) as trainer:
        trainer.scheduler._due = 10**9
        trainer.iterate()
        rules = trainer.games.ours.batch.plans
    assert entry.name == f"mlp curriculum={name}"
    for plan in rules:
        assert plan.named["riff_length"] == SKILLS["search"].sizes[plan.named["task_id"]]


def test_a_users_core_is_measured_and_an_edited_one_is_not_mixed_with_it(tiny):
    Path("suite_core.py").write_text(MY_CORE)
    command = ["suite", "--model", "suite_core:Core", "--model-arg", "gain=2.0", "--dir", "here"]
    assert main([*command, "--skills", "bind", "recall", *FLAGS]) == 0
    (entrant,) = read_entrants([Path("here")])
    assert entrant.entry.name == "Core gain=2.0"
    assert [entrant.runs("bind")[0][key] for key in ("parameters", "state_size")] == [3, 5]

    Path("suite_core.py").write_text(MY_CORE + "# edited\n")
    del sys.modules["suite_core"]  # as in a new process
    assert main([*command, "--skills", "bind", *FLAGS]) == 0
    assert sorted(list(own.climbs) for own in read_entrants([Path("here")])) == [
        ["bind"],
        ["recall"],
    ]


def test_a_complex_number_counts_as_two(tiny, monkeypatch):
    source = MY_CORE.replace("(3,), gain)", "(3,), gain + 0j)").replace("[0],", "[0].real,")
    Path("complex_core.py").write_text(source.replace("5),", "5, dtype=torch.cfloat),"))
    monkeypatch.syspath_prepend(Path.cwd())
    result = run_suite("complex_core:Core", skills=["bind"], **HERE)
    row = result["entrants"][-1]
    assert (row["parameters"], row["state_size"], row["core_fault"]) == (6, 10, None)


def test_a_leaking_core_is_refused_unless_the_user_insists_and_is_then_marked(tiny, capsys):
    command = ["suite", "--model", "toys:Unforgetting", "--skills", "bind", "--dir", "a", *FLAGS]
    assert main(command) == 2 and not Path("a").exists()
    assert "leaks across episodes" in capsys.readouterr().err
    assert main([*command, "--allow-faulty-core"]) == 0
    assert r"Unforgetting (fails check\_core)" in Path("a/report/table.tex").read_text()


def test_a_failed_climb_is_reported_and_tried_again(tiny, monkeypatch, capsys):
    command = ["suite", "--skills", "bind", *FLAGS]
    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "iterate", lambda trainer: 1 / 0)
        assert main(command) == 1
    printed = capsys.readouterr()
    assert "failed: ZeroDivisionError" in printed.out
    assert "the tracebacks are in suites/gru-quick/results" in printed.err
    assert main(command) == 0


def test_its_runs_share_a_group_in_wandb_and_log_their_reach(tiny):
    run_suite("mlp", skills=["bind"], directory="here", workers=0, wandb="offline")
    runs = list(wandb_runs(Path("here")))
    assert len(runs) == 2 and {run.header.run_group for run in runs} == {"memory-v2-mlp-quick"}
    assert all("curriculum/reach" in run.rows[0] for run in runs)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--model grue", "did you mean 'gru'"),
        ("--model-arg depth=2", "it takes horizon"),
        ("--tier short", "tier must be one of quick, standard, long"),
        ("--skills recal", "did you mean 'recall'"),
        ("--seeds 1 1", "different whole numbers"),
        ("--seeds -1", "a seed must be"),
        ("--obs-type pixels", "obs_type must be"),
        ("--curriculum lader", "did you mean 'ladder'"),
        ("--curriculum fractions:Fraction", "as `stages` or `ranges`"),
        ("--algo pppo", "did you mean 'ppo'"),
        ("--algo dqn --model gru", "it has no memory"),
        ("--rewards soon", "rewards must be one of now, late"),
        ("--candidate steps=9", "unknown setting of a candidate"),
        ("--candidate learning_rate=0.1 --candidate learning_rate=-1", "learning_rate must be"),
        ("--candidate model_args=3", "model_args must be a table"),
        ("--candidate horizon=9", "model_args.horizon"),
        ("--model-arg horizon=9 --candidate model_args.horizon=2", "fixes horizon at 9"),
        ("--curriculum plr --curriculum-arg capacity=9 --candidate capacity=2", "fixes capacity"),
        ("--candidate clip=1 " * 5, "1 to 4 candidates"),
        ("--seeds 900001", "kept for tuning"),
        ("--challenges far", "need a curriculum"),
        ("--curriculum plr --challenges far --model lstm", "fixes the student"),
        ("--curriculum plr --challenges farr", "did you mean 'far'"),
        ("--curriculum plr --tier long", "tier must be one of quick, standard"),
        ("--curriculum plr --curriculum-arg stages=[]", "takes no stages"),
        ("--curriculum plr --candidate capacty=3", "did you mean 'capacity'"),
        ("--device tpu", "device"),
        ("--wandb loud", "wandb must be"),
    ],
)
def test_a_mistake_is_refused_before_any_folder_is_made(tiny, flags, message, capsys):
    assert main(["suite", "--workers", "0", *flags.split()]) == 2
    assert message in capsys.readouterr().err and not Path("suites").exists()


def test_a_folder_of_other_files_is_left_alone(tiny, capsys):
    Path("notes.txt").write_text("mine")
    assert main(["suite", "--dir", ".", *FLAGS]) == 2
    assert "neither empty nor a suite's" in capsys.readouterr().err
    assert [path.name for path in Path().iterdir()] == ["notes.txt"]


def entry_of(**asked):
    return recipe.core_entry(asked, "standard", "vector", "now", None)


def test_every_core_has_all_its_arguments_pinned_and_a_like_size_in_every_candidate():
    assert recipe.CORE_ARGUMENTS.keys() == CORES.keys()
    for name, pinned in recipe.CORE_ARGUMENTS.items():
        entry = entry_of(model=name)
        assert entry.name == name and entry.settings["model_args"] == pinned
        candidates = tuning.default_candidates(entry, {})
        assert len(tuning.check_candidates(entry, candidates, {})) == 4
        for settings in (tuning.with_candidate(entry, own).settings for own in candidates):
            core = CORES[name](settings["width"], **settings["model_args"])
            assert 1 / 2 <= count_reals(core.parameters()) / protocol.MOST_PARAMETERS <= 1


@pytest.mark.parametrize("skill", SKILLS.values(), ids=list(SKILLS))
def test_no_default_of_the_trainer_shapes_a_climb(skill):
    config = make_config(recipe.make_trial(entry_of(), skill, 0, False, {}).settings)
    assert recipe.LEARNER.items() <= vars(config).items()
    assert config.ground_truth_weight == 0 and not config.training_options


def test_the_default_candidates_leave_alone_what_the_user_names():
    def last(**asked):
        return tuning.default_candidates(entry_of(**asked), asked)[-1]

    assert last(model="transformer") == {"learning_rate": 0.01, "model_args": {"window": 64}}
    assert last(model="transformer", model_args={"window": 8}) == {"learning_rate": 0.0025}


def test_the_best_candidate_on_the_tuning_seed_runs_on_the_others(tiny, monkeypatch, capsys):
    def on_end(callback, trainer):
        config = trainer.config
        assert (config.steps == 256) == (config.seed == protocol.TUNING_SEED)
        assert config.learning_rate < 1, "it diverged"
        climbed = {"reach": config.model_args["horizon"]} if config.steps == 256 else {}
        callback.figures = trainer.scheduler.outcome | climbed

    monkeypatch.setattr(ClimbResult, "on_end", on_end)
    monkeypatch.setitem(vars(MEMORY), "tuned_on", ("recall",))
    tried = "clip=0.3", "model_args.horizon=7", "learning_rate=2"
    command = ["suite", "--skills", "bind", "--json", *FLAGS]
    command += [word for own in tried for word in ("--candidate", own)]
    assert main(command) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["settings"]["model_args"] == {"horizon": 7}
    assert [(own["chosen"], own["failed"]) for own in result["tuning"]] == [(0, 0), (1, 0), (0, 1)]
    page = Path("suites/gru-quick/report/report.md").read_text(encoding="utf-8")
    tried = (
        "clip=0.3 (0.429) | **model_args.horizon=7 (0.498)** | learning_rate=2.0 (0.000, 1 failed)"
    )
    assert f"| {tried} |" in page
    assert (
        main(command) == 0 and "2 trials in suites/gru-quick, 2 already" in capsys.readouterr().err
    )

    # Other candidates add to those that were tried, even past the limit.
    more = [{"model_args.horizon": 7}, {"clip": 0.4}, {"clip": 0.5}]
    again = run_suite(candidates=more, skills=["bind"], **HERE)
    assert [own["chosen"] for own in again["tuning"]] == [0, 1, 0, 0, 0]
    page = Path("suites/gru-quick/report/report.md").read_text(encoding="utf-8")
    assert "5 candidates)" in page and f"{tried} | clip=0.4 (0.429) | clip=0.5 (0.429)" in page

    with pytest.raises(TrainingFailed, match=r"every run of every candidate failed: .*diverged"):
        run_suite(candidates=[{"learning_rate": 2}, {"learning_rate": 3}], directory="bad", **HERE)
    assert not Path("bad/trials").exists()


def test_a_lone_candidate_is_named_in_every_form(tiny):
    run_suite(candidates=[{"minibatches": 7}], skills=["bind"], directory="here", **HERE)
    for name in "report.md", "report.html", "table.tex", "table.csv":
        assert "minibatches=7" in Path("here/report", name).read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("algo", "name"),
    [("pqn", "gru algo=pqn"), ("dqn", "mlp algo=dqn"), (Halved, "gru algo=Halved")],
)
def test_a_learner_is_an_entrant_as_a_core_is(tiny, algo, name):
    result = run_suite(algo=algo, skills=["bind"], directory="here", **HERE)
    assert (result["name"], result["failures"]) == (name, [])
    assert "gru algo=pqn" in {row["name"] for row in result["entrants"] if row["reference"]}
    for run in Path("here/trials").iterdir():
        assert RunFolder(run).config().algo.endswith(name.split("=")[1])


def test_late_rewards_have_a_discount_a_folder_and_a_reference_of_their_own(tiny):
    result = run_suite(rewards="late", skills=["bind"], **HERE)
    config = RunFolder(next(Path("suites/gru-late-quick/trials").glob("bind-0-*"))).config()
    assert (config.options["pay_at"], config.gamma) == ("end", 0.99)
    assert {row["rewards"] for row in result["entrants"]} == {"late"} and len(
        result["entrants"]
    ) == 4


def test_a_folder_of_another_suite_is_never_added_to_or_merged(tiny, capsys):
    shutil.copytree(Path(__file__).parents[3] / "released/0.2.0/suite", "old")
    before = contents(Path("old"))
    assert main(["suite", "--dir", "old", *FLAGS]) == 2 and contents(Path("old")) == before
    assert "holds results of memory-v1, which are never mixed" in capsys.readouterr().err
    run_suite("mlp", skills=["bind"], directory="new", **HERE)
    assert main(["report", "new", "old"]) == 2 and "never mixed" in capsys.readouterr().err
    assert {row["suite"] for row in report_suites(["old"])["entrants"]} == {"memory-v1"}
