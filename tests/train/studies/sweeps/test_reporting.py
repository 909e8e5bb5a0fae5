import csv
import io
import json
from pathlib import Path

import numpy as np
import pytest
from toys import SMALL

from endless_hero.cli import main
from endless_hero.train import report, train
from endless_hero.train.folders.run_folder import RunFolder
from endless_hero.train.reports.statistics import bootstrap_interval, interquartile_mean
from endless_hero.train.reports.tables import csv_table, markdown_table
from endless_hero.train.studies.sweeps import report_plots
from endless_hero.train.studies.sweeps.results import Group
from endless_hero.train.studies.sweeps.sweep_file import read_sweep
from endless_hero.train.studies.sweeps.sweep_folder import SweepFolder

NASTY = "=HYPERLINK('x')|<b>$\\\\bad$"


def test_the_interquartile_mean_on_paper():
    assert interquartile_mean([100, 1, 2, 3, 4, 5, 6, -50]) == 3.5
    assert interquartile_mean([0, 10, 20, 50, 999]) == pytest.approx((7.5 + 20 + 37.5) / 2.5)
    assert interquartile_mean([7]) == 7


def test_the_interval_covers_the_truth_about_as_often_as_it_says():
    samples = np.random.default_rng(0).normal(size=(200, 20))
    assert 0.88 < np.mean([low < 0 < high for low, high in map(bootstrap_interval, samples)]) < 0.99


def test_users_text_stays_text_and_numbers_stay_numbers():
    texts = ["=1+1", "+1", "-1+A1", "@SUM(A1)", "\t=1", "\r=1", "  =1"]
    content = csv_table(["=h"], [[*texts, -1.5, 'a,"b";=c\nd', "é"]]).decode("utf-8-sig")
    header, row = csv.reader(io.StringIO(content, newline=""), quoting=csv.QUOTE_NONNUMERIC)
    assert header + row == ["'=h", *(f"'{text}" for text in texts), -1.5, 'a,"b";=c\nd', "é"]
    table = markdown_table(["a_b"], [["_x_ | <i>[y](z)\n*"]])
    assert table.splitlines()[::2] == ["| a_b |", r"| \_x\_ \| \<i\>\[y\](z) \* |"]


@pytest.mark.draws
def test_a_report_on_known_results(sweep_file):
    rest = f'[axes]\nepochs = [1, 2]\n[arms."{NASTY}"]\n[arms.slow]\ngamma = 0.9'
    plan = read_sweep(sweep_file("seeds = [0, 1, 2]\nthreshold = 0.5", rest))
    folder = SweepFolder("out")
    with folder.claimed():
        folder.write_record(NASTY, plan)
    for trial in plan.trials[:-1]:
        rate = (trial.settings["seed"] + 1) * (0.02 if "gamma" in trial.settings else 0.1)
        curve = [{"step": step * 100, "accuracy": min(1, rate * step)} for step in range(1, 10)]
        figures = {"accuracy": curve[-1]["accuracy"], "return": 1}
        folder.write_result(trial, {"figures": figures, "curve": curve, "privileged": rate < 0.1})

    result = report("out")
    fast, _, slow, _ = result["rows"]
    assert (fast["reached"], fast["median_steps"]) == (3, 300)
    assert (slow["reached"], slow["median_steps"]) == (1, None)
    assert [slow[key] for key in ("iqm", "low", "high")] == pytest.approx([0.36, 0.18, 0.54])
    assert result["unfinished"] == 1
    charts = ["curves", "intervals", "line-1", "heat-map-1"]
    names = {"report.html", "report.md", "table.tex", "table.csv", "trials.csv"}
    names |= {f"{name}.{kind}" for name in charts for kind in ("png", "pdf")}
    assert {Path(name).name for name in result["files"]} == names
    for name in ("table.csv", "trials.csv"):
        with Path("out/report", name).open(encoding="utf-8-sig") as file:
            assert next(csv.DictReader(file))["arm"].startswith("'=HYPERLINK")
    text = Path("out/report/report.md").read_text(encoding="utf-8")
    assert "3 (privileged) | 0.360" in text and "<b>" not in text
    with pytest.raises(ValueError, match="unknown axis 'epoch'"):
        report("out", heat_axes=["arm", "epoch"])


def lines_drawn(points, axis):
    """Each point's trial scores its place on the axis plus its `bonus`."""
    groups = []
    for point in points:
        score = point[axis] + point.get("bonus", 0) if isinstance(point[axis], int | float) else 0
        trial = {"point": point, "figures": {"return": score}, "privileged": False}
        groups.append(Group(point, [trial]))
    chart = report_plots.line_plot({"": groups}, "return", axis)
    chart._finish()
    (axes,) = chart.panels
    lines = [line.get_xydata().tolist() for line in axes.lines[::2]]
    return lines, [text.get_text() for text in axes.get_legend().get_texts()], axes.get_xscale()


def test_a_numeric_axis_has_a_line_for_each_place_on_the_others():
    points = [{"bpm": bpm, "bonus": bonus} for bonus in (0, 5) for bpm in (90, 60, [1, 2], 120)]
    assert lines_drawn(points, "bpm") == (
        [[[60, 60], [90, 90], [120, 120]], [[60, 65], [90, 95], [120, 125]]],
        ["bonus=0", "bonus=5"],
        "linear",
    )


def test_a_random_search_is_pooled_into_a_line_for_each_arm():
    rates = np.geomspace(1e-4, 1, 60).tolist()
    points = [{"arm": "ab"[n % 2], "rate": own, "other": n} for n, own in enumerate(rates)]
    lines, labels, scale = lines_drawn(points, "rate")
    assert ([len(line) for line in lines], labels, scale) == ([6, 6], ["a", "b"], "log")
    assert all(y == pytest.approx(x, rel=0.3) for line in lines for x, y in line)


def test_a_folder_of_runs_is_grouped_by_what_differs(tmp_path, capsys):
    for number, (gamma, seed) in enumerate([(0.1, 0), (0.1, 1), (0.2, 0)]):
        train(run_dir=tmp_path / str(number), **SMALL | {"steps": 64}, gamma=gamma, seed=seed)
    rows = report(tmp_path)["rows"]
    assert [(row["point"], row["seeds"]) for row in rows] == [
        ({"gamma": 0.1}, 2),
        ({"gamma": 0.2}, 1),
    ]
    assert main(["report", str(tmp_path / "nothing")]) == 2
    assert "neither a sweep nor a run" in capsys.readouterr().err


def every_form(folder="out/report"):
    names = "report.md", "report.html", "table.tex", "table.csv"
    return [Path(folder, own).read_text(encoding="utf-8").replace("\\_", "_") for own in names]


def stored_sweep(sweep_file, top, rest, result):
    plan, folder = read_sweep(sweep_file(top, rest)), SweepFolder("out")
    folder.write_record("my", plan)
    for trial in plan.trials:
        folder.write_result(trial, result(trial))
    return [RunFolder(folder.trial_path(trial)) for trial in plan.trials]


def test_every_form_names_the_task_that_each_arm_was_scored_on(sweep_file):
    rest = """[arms.direct]
    curriculum = "none"
    [arms.paced]
    curriculum = "paced"
    [arms.short]
    curriculum_args.stages = [{ difficulty = "easy" }, { difficulty = "medium" }]"""
    assert main(["sweep", str(sweep_file(rest=rest)), "--dir", "out", "--workers", "0"]) == 0
    result = report("out")
    tasks = [f"Hero-v0 difficulty={own} song_rows=2" for own in ("expert", "expert", "medium")]
    assert result["tasks"] == tasks and "2 different tasks" in result["warnings"][0]
    assert all(task in text for task in tasks for text in every_form())


def test_failed_seeds_are_in_every_form_and_count_against_the_threshold(sweep_file):
    curve = [{"step": 9, "accuracy": 1}]
    survivor = {"figures": {"accuracy": 1}, "curve": curve, "privileged": False}
    top = "seeds = [0, 1, 2, 3]\nthreshold = 0.5"
    stored_sweep(
        sweep_file, top, "", lambda own: {"error": "NaN"} if own.settings["seed"] else survivor
    )
    (row,) = report("out")["rows"]
    assert (row["failed"], row["reached"], row["median_steps"]) == (3, 1, None)
    assert all("3 of 4 failed" in text for text in every_form())


def test_a_leaking_core_is_refused_unless_the_user_insists(sweep_file, capsys):
    path = sweep_file(rest='[axes]\nmodel = ["mlp", "toys:Unforgetting"]')
    command = ["sweep", str(path), "--dir", "out", "--workers", "0"]
    assert main(command) == 2 and not Path("out").exists()
    assert "leaks across episodes" in capsys.readouterr().err
    assert main([*command, "--allow-faulty-core"]) == 0
    report("out/trials", out="of-runs")
    assert all("fails check_core" in text for text in every_form() + every_form("of-runs"))
    runs = json.dumps([str(run) for run in Path("out/trials").iterdir()])
    path = sweep_file(base="[eval]\nepisodes = 1", rest=f"[axes]\nplayer = {runs}")
    assert main(["sweep", str(path), "--trust", "toys:Unforgetting", "--workers", "0"]) == 0
    assert all("fails check_core" in text for text in every_form("sweeps/my/report"))


def test_the_oracle_is_marked_as_privileged(sweep_file):
    base = "[eval]\nepisodes = 1\noptions.song_rows = 2"
    path = sweep_file(base=base, rest='[axes]\nplayer = ["reader", "oracle"]')
    assert main(["sweep", str(path), "--dir", "out", "--workers", "0"]) == 0
    assert [row["privileged"] for row in report("out")["rows"]] == [False, True]
    assert all("privileged" in text for text in every_form())


def test_any_logged_metric_is_reported_with_its_forgetting(sweep_file, capsys):
    final = {"figures": {"accuracy": 1}, "curve": [], "privileged": False}
    runs = stored_sweep(sweep_file, "", "[axes]\nepochs = [1, 2]", lambda _: final)
    for run, scores in zip(runs, ([0.2, 0.9, 0.4], [0.1, 0.5, 0.8]), strict=True):
        run.path.mkdir(parents=True)
        for step, score in enumerate(scores, 1):
            run.log.append({"step": step, "episodes": 0, "eval/easy/accuracy": score})
    command = ["report", "out", "--out", "paper", "--json", "--metric"]
    assert main([*command, "eval/easy/accuracy"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert [row["iqm"] for row in result["rows"]] == [0.4, 0.8]
    assert result["forgetting"] == [{"eval/easy/accuracy": 0.5}, {"eval/easy/accuracy": 0}]
    assert Path("paper/forgetting.png").exists() and not Path("out/report").exists()
    assert main([*command, "eval/eazy/accuracy"]) == 2
    assert "did you mean 'eval/easy/accuracy'" in capsys.readouterr().err
