from endless_hero.train.reports.charts import Chart
from endless_hero.train.reports.plots import learning_curve


def test_each_difficultys_frontier_score_and_forgetting_have_a_panel(monkeypatch):
    def exam(level, *values):
        names = (f"curriculum/{level}/{name}" for name in ("frontier", "score", "forgetting"))
        return dict(zip(names, values, strict=True))

    rows = [
        {"step": 10, "episodes": 0, **exam("easy", 3, 2.5, 0)},
        {"step": 20, "episodes": 0, **exam("easy", 4, 1.5, 1), **exam("medium", 1, 0.5, 0)},
    ]
    monkeypatch.setattr(Chart, "render", lambda chart: chart.panels[1:])
    drawn = {
        axes.get_ylabel(): [line.get_xydata().tolist() for line in axes.lines]
        for axes in learning_curve(rows, [], "endless", "progress")
    }
    assert drawn == {
        "frontier": [[[10, 3], [20, 4]], [[20, 1]]],
        "score": [[[10, 2.5], [20, 1.5]], [[20, 0.5]]],
        "forgetting": [[[10, 0], [20, 1]], [[20, 0]]],
    }
