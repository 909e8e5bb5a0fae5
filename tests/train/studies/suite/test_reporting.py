import csv
import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from endless_hero.cli import main
from endless_hero.suite import SKILLS
from endless_hero.suite.results import Entrant, Entry, merge_candidates, reference, save_run
from endless_hero.suite.suites import MEMORY, MEMORY_V1
from endless_hero.train import report_suites
from endless_hero.train.reports.charts import wrapped
from endless_hero.train.studies.suite import comparing, core_report

HOSTILE = r"=1+1 <script>$a_b$ & 100% \input{x} | [y]"


def figures(reach, unstruck=()):
    passes = [[1_000, reach]] * bool(reach)
    sizes = {"steps": 2_000, "seconds": 1.5, "parameters": 10, "state_size": None}
    return {"reach": reach, "passes": passes, "carry": 0.5, "unstruck": list(unstruck), **sizes}


def entrant(name, tier="standard", suite=MEMORY, settings=(), **reaches):
    made = Entrant(Entry(name, tier, "vector", dict(settings), suite))
    for skill, by_seed in reaches.items():
        for seed, reach in enumerate(by_seed):
            made.add(skill, seed, figures(reach, ["red"] * (reach == 0)))
    return made


def save(folder, name, seeds, tier="standard", skills=SKILLS):
    for skill in skills:
        for seed in seeds:
            save_run(Path(folder), Entry(name, tier, "vector"), skill, seed, figures(seed + 1))


def test_a_collapsed_seed_is_flagged_and_still_counted():
    (row,) = comparing.compare(
        [entrant("a", suite=MEMORY_V1, **dict.fromkeys(SKILLS, (7, 0, 3, 15, 1)))]
    )
    cell = row["skills"]["queue"]
    assert (cell["median"], cell["interval"], cell["collapsed"]) == (3, [0, 15], [1])
    assert row["score"] == 2  # the mean of 3, 0, 2, 4 and 1
    assert row["score_interval"] == pytest.approx([0.037, 3.963], abs=1e-3)
    assert core_report.reach_table(MEMORY_V1, [row])[1][0][2] == "3* (0\N{EN DASH}15)"


def test_a_cell_says_if_it_is_solved_or_set_by_a_window_or_a_ring():
    def cells(arguments, span=0, **reaches):
        made = entrant("a", settings={"model_args": arguments}, **reaches)
        for run in made.runs("hold"):
            run["span"] = span
        (line,) = core_report.reach_table(MEMORY, comparing.compare([made])).rows
        return [cell for cell in line[2:] if cell != "-"]

    assert cells({}, track=[256, 3, 256]) == ["solved (3\N{EN DASH}solved)"]
    assert cells({"cells": 64}, queue=[56], recall=[64]) == ["56", "64\N{SECTION SIGN}"]
    assert cells({"window": 32}, 30, hold=[8]) == ["8"]
    assert cells({"window": 32}, 36, hold=[10]) == ["10\N{SECTION SIGN}"]


def test_a_name_says_if_the_core_is_ours_or_over_the_cap():
    large, ours = (
        entrant("large", queue=[1]),
        entrant("tape", settings={"model": "tape"}, queue=[1]),
    )
    large.runs("queue")[0]["parameters"] = 36_001
    labels = {row["label"] for row in comparing.compare([large, ours])}
    assert labels == {"large (over 36,000 parameters)", "tape (ours)"}


def test_a_score_and_its_interval_come_from_the_same_runs_when_seeds_are_uneven():
    tape = next(
        own for own in reference("memory-v1") if own.entry.name == "tape" and own.reach("hold")[1:]
    )
    tape.climbs["search"] = {seed: tape.climbs["search"][seed] for seed in (101, 105)}
    (row,) = comparing.compare([tape])
    assert row["score"] == pytest.approx(4.19, abs=0.005)
    assert sum(row["score_interval"]) / 2 == pytest.approx(row["score"])


def test_namesakes_are_told_apart_by_what_differs_even_in_a_figure():
    def labels(*entrants):
        for own in entrants:
            own.add("queue", 0, figures(1))
        return sorted(wrapped(row["label"]) for row in comparing.compare(entrants))

    entry = Entry("Core", "quick", "vector", {"rate": 1, "depth": 2})
    faster = Entry("Core", "quick", "vector", {"rate": 3, "depth": 2})
    assert labels(Entrant(entry), Entrant(faster)) == ["Core (rate=1)", "Core (rate=3)"]
    assert labels(Entrant(entry, code="aa", date="May"), Entrant(entry, code="bb")) == [
        "Core (code aa May)",
        "Core (code bb)",
    ]
    late = Entry("Core", "quick", "vector", {"rate": 1, "rewards": "late", "gamma": 0.99})
    assert labels(Entrant(entry), Entrant(late)) == ["Core (paid late)", "Core (paid now)"]
    long = (Entrant(Entry(f"{'a' * 90}{n}{'b' * 90}", "quick", "vector")) for n in (1, 2))
    assert len(set(labels(*long))) == 2


@pytest.mark.parametrize("order", ["ab", "ba"])
def test_two_results_under_one_name_and_seed_are_refused_in_either_order(order):
    for folder, reach in ("a", 2), ("b", 8):
        save_run(Path(folder), Entry("policy", "quick", "vector"), "queue", 0, figures(reach))
    with pytest.raises(ValueError, match="policy has another result on queue for seed 0"):
        report_suites(order)


@pytest.mark.draws
def test_failed_seeds_and_other_marks_are_in_every_form(tiny, capsys):
    entry = Entry("mine", "quick", "vector")
    save_run(Path("a"), entry, "queue", 0, figures(8) | {"privileged": True})
    for seed in 1, 2, 3:
        failed = entry.describe_run("queue", seed) | {"error": "NaN", "core_fault": "it leaks"}
        path = Path(f"a/results/{entry.run_id('queue', seed)}.json")
        path.write_text(json.dumps(failed | {"format": 1}))
    cell = report_suites(["a"])["entrants"][-1]["skills"]["queue"]
    assert (cell["reach"], cell["median"], cell["failed"]) == ([8, 0, 0, 0], 0, [1, 2, 3])
    label = "mine (privileged, fails check_core, 3 of its runs failed)"
    for name in "report.md", "report.html", "table.tex", "table.csv", "runs.csv":
        assert label in Path("a/report", name).read_text(encoding="utf-8").replace("\\_", "_")
    assert main(["report", "a"]) == 0 and label in capsys.readouterr().out


@pytest.mark.parametrize("name", ["report.html", "report.md", "table.tex", "radar.pdf", "runs.csv"])
def test_only_our_own_reports_are_replaced(tiny, name):
    save("a", "mine", [0], skills=["hold"])
    Path("paper").mkdir()
    theirs = Path("paper", name)
    for _ in "before any report", "as an edit of ours":
        theirs.write_text("my own")
        with pytest.raises(ValueError, match=f"would replace .*{name}"):
            report_suites(["a"], "paper")
        assert theirs.read_text() == "my own"
        theirs.unlink()
        assert report_suites(["a"], "paper") == report_suites(["a"], "paper")


def test_more_seeds_narrow_the_interval():
    (row,) = comparing.compare([entrant("a", queue=range(1, 21))])
    assert row["skills"]["queue"]["interval"] == [6, 15]


def test_the_chance_of_beating_counts_a_tie_as_half_and_each_skill_alike():
    one = entrant("one", queue=[1, 3], hold=[9], bind=[5])
    other = entrant("other", queue=[1, 2], hold=[4, 4, 4])
    assert comparing.chance_of_beating(one, other) == (2.5 / 4 + 1) / 2
    assert comparing.chance_of_beating(other, one) == (1.5 / 4 + 0) / 2
    assert comparing.chance_of_beating(other, entrant("apart", track=[1])) is None


def test_only_intervals_that_do_not_touch_are_called_clearly_behind():
    seeds = {"a": [4, 5, 6], "b": [3, 3, 4], "c": [1, 2, 3], "d": [5, 5, 5]}
    entrants = [entrant(name, queue=own * 2, hold=own[:1]) for name, own in seeds.items()]
    rows = comparing.compare([*entrants, entrant("one seed", queue=[1])])
    leaders, behind = comparing.standings(rows, "queue")
    assert (sorted(leaders), behind) == (["a", "d"], ["c"])
    assert comparing.standings(rows, "hold") == (["d"], [])


@pytest.mark.parametrize(
    ("suite", "tier", "beside"),
    [(MEMORY_V1, "quick", "quick"), (MEMORY, "quick", "standard"), (MEMORY, "long", "standard")],
)
def test_an_entrant_stands_beside_the_reference_of_its_budget(suite, tier, beside):
    own, *others = comparing.with_reference([entrant("gru", tier, suite, queue=[1])])
    assert {other.entry.tier for other in others} == {beside} and len(others) >= 9
    labels = [row["label"] for row in comparing.compare([own, *others])]
    assert len(set(labels)) == len(labels) and labels[-1].startswith("gru (your run")


@pytest.fixture(scope="module")
def merged(tmp_path_factory):
    """The report of three folders: two halves of one entrant, and a copy of one half."""
    root = tmp_path_factory.mktemp("suites")
    save(root / "a", HOSTILE, [0, 1])
    save(root / "b", HOSTILE, [2])
    save(root / "b", "partial", [0], skills=["hold"])
    shutil.copytree(root / "a", root / "copy")
    return report_suites([root / "a", root / "b", root / "copy"]), root / "a" / "report"


def test_folders_are_merged_and_a_copied_run_counts_once(merged):
    own = {row["name"]: row for row in merged[0]["entrants"] if not row["reference"]}
    assert own[HOSTILE]["skills"]["bind"]["reach"] == [1, 2, 3] and own["partial"]["score"] is None
    assert "partial has no score, as it lacks delay" in (merged[1] / "report.md").read_text()


def test_the_page_needs_no_other_file_and_a_name_stays_text(merged):
    page = (merged[1] / "report.html").read_text(encoding="utf-8")
    sources = re.findall(r'(?:src|href)="([^"]*)"', page)
    assert len(sources) == 3 and all(source.startswith("data:image/png") for source in sources)
    assert "<script>" not in page and "&lt;script&gt;" in page
    assert r"\<script\>" in (merged[1] / "report.md").read_text(encoding="utf-8")
    for name in "table.csv", "runs.csv":
        with (merged[1] / name).open(encoding="utf-8-sig") as file:
            assert f"'{HOSTILE}" in {row["entrant"] for row in csv.DictReader(file)}


def test_the_figures_are_pdfs_that_a_journal_takes(merged):
    for name in "radar", "curves", "seeds":
        content = (merged[1] / f"{name}.pdf").read_bytes()
        assert content.startswith(b"%PDF") and b"/Type3" not in content


def test_a_name_stays_text_in_latex(merged):
    table = (merged[1] / "table.tex").read_text(encoding="utf-8")
    assert r"\$a\_b\$ \& 100\% \textbackslash{}input\{x\} \textbar{} {[}y]} &" in table


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_table_compiles(merged):
    shutil.copy(merged[1] / "table.tex", ".")
    packages = r"\documentclass{article}\usepackage{booktabs,graphicx}"
    Path("paper.tex").write_text(packages + r"\begin{document}\input{table}\end{document}")
    command = ["pdflatex", "-interaction=batchmode", "-halt-on-error", "paper"]
    assert subprocess.run(command, capture_output=True).returncode == 0


def test_report_takes_suite_folders_and_puts_the_page_where_it_is_told(tiny, capsys):
    save("a", "mine", [0])
    save("b", "other", [0], tier="quick")
    assert main(["report", "a", "b", "--out", "both"]) == 0
    printed = capsys.readouterr().out
    assert "mine" in printed and "other" in printed and str(Path("both/report.html")) in printed


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("a plain", "plain is not a suite's folder"),
        ("a --metric accuracy", "not for suites"),
        ("a --out plain/notes.txt", "is a file"),
    ],
)
def test_mistakes_are_refused(tiny, words, message, capsys):
    save("a", "mine", [0])
    Path("plain").mkdir()
    Path("plain/notes.txt").write_text("mine")
    assert main(["report", *words.split()]) == 2 and message in capsys.readouterr().err


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda run: run | {"format": 2}, "has format 2"),
        (lambda run: run | {"suite": "memory-v1"}, "is of the suite 'memory-v1'"),
        (lambda run: run | {"skill": "juggle"}, "skill must be"),
        (lambda run: run | {"figures": {"reach": 3}}, "is damaged"),
        (lambda run: run | {"figures": figures(-1)}, "reach must be"),
        (lambda run: [run], "is damaged"),
    ],
)
def test_a_damaged_or_newer_result_is_named(tiny, change, message):
    save("a", "mine", [0], skills=["hold"])
    (path,) = Path("a/results").iterdir()
    path.write_text(json.dumps(change(json.loads(path.read_bytes()))))
    with pytest.raises(ValueError, match=message) as refusal:
        report_suites(["a"])
    assert path.name in str(refusal.value)


def test_a_result_that_an_editor_saved_reads_the_same(tiny):
    save("a", "mine", [0], skills=["hold"])
    clean, (path,) = report_suites(["a"]), Path("a/results").iterdir()
    path.write_text(path.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert report_suites(["a"]) == clean


@pytest.mark.parametrize("score", ["", False, [], 2])
def test_a_candidates_score_is_a_share_or_null(score):
    with pytest.raises(ValueError, match="a candidate's score must be"):
        merge_candidates([{"settings": {}, "score": score}])
