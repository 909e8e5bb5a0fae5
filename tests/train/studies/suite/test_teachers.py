"""The curricula suite: its challenges, what a teacher may know and spend, and its report."""

import dataclasses
import json
from pathlib import Path

import numpy as np
import pytest
import torch
from runs import outcome, signal_at
from wandb_files import wandb_runs

from endless_hero.cli import main
from endless_hero.curricula import Uniform
from endless_hero.suite import CHALLENGES, protocol, reference
from endless_hero.suite.courses import Course, as_shown
from endless_hero.suite.results import save_run
from endless_hero.suite.suites import CURRICULA
from endless_hero.train import evaluate, report_suites, run_suite
from endless_hero.train.config import make_config
from endless_hero.train.folders.run_folder import RunFolder
from endless_hero.train.hardware.ranks import Ranks
from endless_hero.train.jobs.climbs import TEACHERS
from endless_hero.train.runs.assembling import open_trainer
from endless_hero.train.studies.suite import recipe, tuning

HERE = {"workers": 0, "wandb": "disabled"}
HEARD = []


class Listener(Uniform):
    def record(self, result):
        HEARD.append(result)


class Examining(Uniform):
    def examine(self, step, agent, is_last):
        HEARD.append(agent.play(self.stages[:1], 4, 0))


class Forgetful(Uniform):
    count = 0

    def propose(self, step, rng):
        self.count += 1
        return self.stages[self.count % 2]


class Cheat(Uniform):
    def propose(self, step, rng):
        return self.stages[0] | {"reveal": True}


class Student:
    """Its accuracy at each test is written beforehand."""

    def __init__(self, *accuracies):
        self.accuracies, self.forgot_after = list(accuracies), None

    def play(self, tasks, episodes, seed):
        return [{"accuracy": own} for own in self.accuracies.pop(0)]

    def forget(self):
        self.forgot_after = protocol.TESTS - len(self.accuracies)


def course_of(name, student):
    course = Course(CHALLENGES[name], 0, Uniform())
    for step in 128, 256, 384, 512:
        course.examine(step, student, step == 512)
    return course.outcome


def test_the_figures_follow_from_the_tests(tiny):
    student = Student([1] * 4 + [0] * 4, [1, 1] + [0] * 6)
    figures = course_of("relapse", student)
    assert [figures[key] for key in ("mastered", "area", "forgetting")] == [0.25, 0.375, 0.25]
    assert student.forgot_after == 1
    worst = course_of("keep", Student([1] * 4, [1, 0.8, 1, 1]))
    assert 0.6 < worst["mastered"] == worst["marks"][1] < 0.8


def test_a_seed_shuffles_the_tasks_the_same_way_for_every_teacher():
    shuffled, far = CHALLENGES["shuffled"], CHALLENGES["far"]
    assert as_shown(shuffled, 1) == as_shown(shuffled, 1) != as_shown(shuffled, 2)
    assert sorted(map(str, as_shown(shuffled, 1))) == sorted(map(str, shuffled.tasks))
    assert as_shown(far, 1) == list(far.tasks)


def test_perfect_memory_cannot_beat_the_noise_and_a_trivial_task_needs_none():
    def accuracy(bot, challenge):
        options = dict(CHALLENGES[challenge].tasks[0].options)
        means = evaluate(bot, "EchoHero-v0", obs_type="vector", options=options, episodes=400)
        return means["means"]["accuracy"]

    assert accuracy("reader", "noise") == pytest.approx(0.5, abs=0.07)
    assert accuracy("guesser", "trivial") == 1


def test_the_command_prints_each_seeds_share_and_its_runs_are_one_group(tiny, monkeypatch, capsys):
    monkeypatch.setitem(vars(CURRICULA), "tuned_on", ("far",))
    command = "suite --curriculum ladder --curriculum-arg window=4 --seeds 7 --workers 0 --json"
    command += " --candidate promote_at=0.5 --candidate promote_at=0.9 --wandb offline"
    assert main(command.split()) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["suite"], result["score"]) == ("curricula-v1", 0)
    assert {name: own["mastered"] for name, own in result["challenges"].items()} == {
        name: [0] for name in CHALLENGES
    }
    assert result["settings"]["curriculum_args"] == {"window": 4, "promote_at": 0.5}
    groups = [run.header.run_group for run in wandb_runs(Path("suites"))]
    assert groups == ["curricula-v1-ladder-window=4-quick"] * 8


@pytest.mark.parametrize("name", TEACHERS)
def test_every_teacher_has_equal_tuning_and_each_candidate_can_teach(name):
    entry = recipe.teacher_entry({"curriculum": name}, "quick", None)
    candidates = tuning.check_candidates(entry, tuning.default_candidates(entry, {}), {})
    assert len(candidates) == (1 if name == "uniform" else CURRICULA.most_candidates)
    for candidate in candidates:
        own = tuning.with_candidate(entry, candidate)
        settings = recipe.make_trial(own, CHALLENGES["shuffled"], 0, False, {}).settings
        course = recipe.climbs.make_course(**settings["curriculum_args"])
        assert course.propose(0, np.random.default_rng(0))["riff_length"] >= 1


def test_a_teacher_hears_only_of_its_own_stages_and_nothing_of_their_difficulty(tiny):
    HEARD.clear()
    run_suite(curriculum=Listener, challenges=["shuffled"], **HERE)
    played = [own for own in HEARD if own.seed > 10**6]  # those of check_scheduler are made up
    assert played and all(list(own.options) == ["task"] for own in played)
    assert not {key for own in played for key in own.info} & {"task_id", "memory_span"}


def test_a_teachers_exams_come_out_of_its_budget(tiny):
    result = run_suite(curriculum=Examining, challenges=["far"], directory="here", **HERE)
    (row,) = (row for row in result["entrants"] if not row["reference"])
    (run,), exam = row["challenges"]["far"]["runs"], 4 * HEARD[-1][0]["length"]
    trained = RunFolder(next(Path("here/trials").iterdir())).summary()["steps"]
    assert (trained, run["exam_steps"], len(run["curve"])) == (256, 2 * exam, 2)


def test_a_relapse_draws_every_weight_anew(tiny):
    entry = recipe.teacher_entry({"curriculum": "uniform"}, "quick", None)
    trial = recipe.make_trial(entry, CHALLENGES["relapse"], 0, False, {"device": "cpu"})
    with open_trainer(make_config(trial.settings), Ranks()) as trainer:
        trainer.iterate()
        weight, bias = (own.clone() for own in trainer.agent.trunk.parameters())
        trainer.iterate()
        assert bias.any() and not trainer.agent.trunk.bias.any()
        assert (
            torch.cosine_similarity(weight.flatten(), trainer.agent.trunk.weight.flatten(), 0) < 0.5
        )


def test_a_stopped_course_resumes_exactly(tiny, monkeypatch):
    asked = {"curriculum": "plr", "challenges": ["relapse"], **HERE}
    run_suite(directory="whole", **asked)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        signal_at(128, patch=patch.setattr)
        run_suite(directory="stopped", **asked)
    run_suite(directory="stopped", **asked)
    whole, stopped = (outcome(next(Path(own).glob("trials/*"))) for own in ("whole", "stopped"))
    assert whole[:2] == stopped[:2]
    assert json.loads(whole[2]) | {"spent": 0} == json.loads(stopped[2]) | {"spent": 0}


def test_an_unsound_teacher_is_marked_and_one_that_changes_the_game_is_refused(tiny):
    result = run_suite(curriculum=Forgetful, challenges=["far"], directory="a", **HERE)
    assert "goes on differently" in result["teacher_fault"]
    assert r"Forgetful (fails check\_scheduler)" in Path("a/report/table.tex").read_text()
    with pytest.raises(ValueError, match="propose sets reveal"):
        run_suite(curriculum=Cheat, directory="b", **HERE)
    assert not Path("b").exists()


@pytest.mark.draws
def test_the_report_has_its_tables_and_pictures_and_pairs_the_seeds():
    (uniform,) = (own for own in reference(CURRICULA.name) if own.entry.name == "uniform")
    entry = dataclasses.replace(uniform.entry, name="mine & $x$")
    for name, runs in uniform.climbs.items():
        for seed, run in runs.items():
            save_run(Path("a"), entry, name, seed, run | {"mastered": run["mastered"] + 0.1})
    files = {Path(own).name for own in report_suites(["a"])["files"]}
    assert {"radar.pdf", "curves.pdf", "choices.pdf", "table.csv", "runs.csv"} <= files
    assert r"\textbf{mine \& \$x\$}" in Path("a/report/table.tex").read_text(encoding="utf-8")
    page = Path("a/report/report.md").read_text(encoding="utf-8")
    assert "|" + " +0.10 (+0.10 to +0.10) |" * 3 in page and "## Forgetting" in page
