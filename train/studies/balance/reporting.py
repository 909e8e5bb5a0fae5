"""A balance test's findings in words, tables and charts."""

from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from endless_hero.train.reports.charts import GUIDE_COLOUR, Chart, mark, wrapped
from endless_hero.train.reports.tables import MISSING, Table, table_of
from endless_hero.train.reports.writer import Section, write_report
from endless_hero.train.studies.balance.medians import REPORT_ERROR

Report = Mapping[str, Any]

_SPIKE = ": {score} for {player}, against {its_score}."
_FLAGS = {
    "harder": "{version} is too hard for its place, harder than {against}" + _SPIKE,
    "easier": "{version} is too easy for its place, easier than {against}" + _SPIKE,
    "cliff": "{version} is a cliff after {against}" + _SPIKE,
    "chance": "{version} does not reward skill: a mean of {score} at best ({player}), "
    "against {its_score} for {against}.",
}
_SPIKE_WORDS = {"harder": "too hard", "easier": "too easy", "cliff": "cliff"}
_STYLES = {"random": {"color": GUIDE_COLOUR, "ls": "--"}, "people": {"color": "k", "marker": "s"}}
_ESTIMATE = ("median", "low", "high")
_FLAG_COLOUR = "#d73027"


def score_text(metric: str, value: float | None) -> str:
    if value is None:
        return MISSING
    return f"{value:.1%}" if metric in ("accuracy", "hit_rate") else f"{round(value, 2):,.10g}"


def flag_text(flag: Mapping[str, Any], metric: str) -> str:
    scores = {key: score_text(metric, flag[key]) for key in ("score", "its_score")}
    return _FLAGS[flag["kind"]].format(**{**flag, **scores})


def report_balance(report: Report, path: Path, overwrite: bool) -> dict[str, Any]:
    sections = [
        section
        for number, series in enumerate(report["series"], 1)
        for section in _sections(report, series, f"-{number}" if number > 1 else "")
    ]
    closest = [
        {"player": own["player"], "distance": f"{own['distance']:.3g}"}
        | {"correlation": score_text("correlation", own["correlation"])}
        for own in report["closest"]
    ]
    sections.append(Section("Closest to people's pattern", "", table_of(closest)))
    cells = [
        {"series": series["name"], "version": version["name"]}
        | {"flags": " ".join(_flags(report, series, version)), "player": name}
        | {**report["players"][name], "metric": report["metric"]}
        | {key: cell.get(key) for key in ("episodes", *_ESTIMATE, "mean", "normalised")}
        for series in report["series"]
        for version in series["versions"]
        for name, cell in version["scores"].items()
    ]
    findings, data = list(_findings(report)), {"report": table_of(cells)}
    return write_report(path, "Balance report", findings, sections, data, overwrite)


def _findings(report: Report) -> Iterator[str]:
    players = report["players"]
    yield from [own["text"] for own in report["flags"]] or [
        "No spike, and no version of pure luck."
    ]
    if report["against"]:
        changes = [f"Drift: {change['text']}" for change in report["drift"]]
        yield from changes or ["No drift from the saved report."]
    if report["closest"]:
        yield f"The pattern closest to people's is that of {report['closest'][0]['player']}."
    elif "people" in players:
        yield "People have played one version only, so there is no pattern to compare."
    for reason, count in Counter(own["reason"] for own in report["replays_left_out"]).items():
        yield f"Replays left out, {count:,}: {reason}."
    if any(own["kind"] == "scripted" for own in players.values()):
        yield "The scripts are not people, and were not fitted to people's play."
    if privileged := [name for name, own in players.items() if own["privileged"]]:
        yield f"These read ground_truth, or were trained on it: {', '.join(privileged)}."
    if report["capped"]:
        yield f"{report['capped']:,} episodes reached the cap of {report['cap']:,} steps."


def _flags(report: Report, series: Report, version: Report) -> list[str]:
    place = series["name"], version["name"]
    kinds = (own["kind"] for own in report["flags"] if (own["series"], own["version"]) == place)
    return list(dict.fromkeys(kinds))


def _sections(report: Report, series: Report, suffix: str) -> Iterator[Section]:
    metric, versions, players = report["metric"], series["versions"], report["players"]
    labels = {n: f"{n} (privileged)" if own["privileged"] else n for n, own in players.items()}

    def chart(title: str, ylabel: str, words: Mapping[str, str], *keys: str) -> Chart:
        """Versions along the bottom with their flags, and these keys of each player's scores."""
        drawn = Chart(title, [series["name"]], 1, (min(24, 7 + 0.4 * len(versions)), 4))
        (axes,), names = drawn.panels, [wrapped(own["name"]) for own in versions]
        axes.set_xticks(range(len(names)), names, rotation=30, ha="right")
        axes.set(xlim=(-0.5, len(names) - 0.5), ylabel=ylabel)
        for place, version in enumerate(versions):
            if found := [words[own] for own in _flags(report, series, version) if own in words]:
                mark(axes, place, ", ".join(found), _FLAG_COLOUR)
        for name in players if keys else ():
            points = ([at, *map(own["scores"][name].get, keys)] for at, own in enumerate(versions))
            drawn.line(axes, labels[name], points, **_STYLES.get(players[name]["kind"], {}))
        return drawn

    def table(form: str, *keys: str, unit: str = metric) -> Table:
        def text(cell: Report) -> str:
            parts = [score_text(unit, cell[key]) for key in keys]
            return parts[0] if MISSING in parts else form.format(*parts)

        rows = [[own["name"], *map(text, own["scores"].values())] for own in versions]
        return Table(["version", *labels.values()], rows)

    title = "Challenge against success"
    yield Section(
        f"{title}: {series['name']}",
        f"The median {metric} of {report['episodes']:,} episodes, from seed {report['seed']}. "
        f"The report's intervals all hold at once with {1 - REPORT_ERROR:.0%} confidence.",
        table("{} ({} to {})", *_ESTIMATE),
        {f"challenge{suffix}": chart(title, f"median {metric}", _SPIKE_WORDS, *_ESTIMATE)},
        printed=table("{}", "median"),
    )
    title, leads = "Skill against chance", [own["lead"] for own in versions]
    chance = chart(title, f"mean {metric}", {"chance": "luck"})
    for key, kind in ("score", "skilled"), ("its_score", "random"):
        points = enumerate(lead[key] for lead in leads)
        chance.line(chance.panels[0], f"best {kind} player", points, **_STYLES.get(kind, {}))
    rows = [
        {"version": version["name"]}
        | {"best skilled mean": f"{score_text(metric, own['score'])} ({own['player']})"}
        | {"best random mean": f"{score_text(metric, own['its_score'])} ({own['against']})"}
        | {"lead, at most": score_text(metric, own["at_most"])}
        for version, own in zip(versions, leads, strict=True)
    ]
    yield Section(f"{title}: {series['name']}", "", table_of(rows), {f"chance{suffix}": chance})
    if "people" in players:
        title, scale = "Against people", "Random is 0, and people are 100."
        counts = ", ".join(str(own["scores"]["people"]["episodes"]) for own in versions)
        scores = table("{}", "normalised", unit="points")
        charts = {f"people{suffix}": chart(title, scale, {}, "normalised")}
        text = f"{scale} Replays of each version: {counts}."
        yield Section(f"{title}: {series['name']}", text, scores, charts, printed=scores)
