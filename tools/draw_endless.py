"""Draw the README's plot from the seeds that `benchmarks/learning.py endless` has stored."""

from pathlib import Path
from statistics import fmean

from result_tables import stored

from endless_hero.options import DIFFICULTIES
from endless_hero.train.reports.charts import STEPS, Chart

PICTURE = Path(__file__).resolve().parent.parent / "docs/media/endless-progress.png"

if __name__ == "__main__":
    curves = [{row["step"]: row for row in run["curve"]} for run in stored("endless")]
    steps = sorted(set.intersection(*map(set, curves)))
    title = f"Phrases cleared on unseen songs: the mean and range of {len(curves)} seeds"
    chart = Chart(title, panel_size=(8, 2.8), xlabel=STEPS, ylabel="phrases")
    for name in DIFFICULTIES:
        scores = {step: [curve[step][name] for curve in curves] for step in steps}
        points = [(step, fmean(own), min(own), max(own)) for step, own in scores.items()]
        chart.line(chart.panels[0], name, points)
    chart.panels[0].set_ylim(bottom=0)
    PICTURE.write_bytes(chart.render())
