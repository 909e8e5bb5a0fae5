"""A memory profile: how accuracy falls as a player must hold more, for longer."""

import dataclasses
import itertools
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from endless_hero.checks import UserError, Whole, check, check_name
from endless_hero.envs.registry import id_of
from endless_hero.modes import blind, echo
from endless_hero.modes.mode import Size
from endless_hero.modes.registry import REGISTERED
from endless_hero.options import OPTIONS, Options, check_options
from endless_hero.storage.files import require_new, write_new
from endless_hero.train.games import Task
from endless_hero.train.players.episodes import Seeds, play_episodes
from endless_hero.train.players.evaluation import evaluate_task
from endless_hero.train.players.player import Player, PlayerSource
from endless_hero.train.reports.charts import GUIDE_COLOUR, Chart, mark
from endless_hero.train.reports.statistics import bootstrap_interval

# The profile sets these and the sizes itself, so it drops a run's values and refuses the caller's.
_OWN_OPTIONS = ("mode", "endless", "reveal", "can_fail", "max_steps", "target_progress")


def profile(
    player: PlayerSource,
    *,
    options: Mapping[str, Any] | None = None,
    sizes: Mapping[str, Sequence[int] | None] | None = None,
    delays: Sequence[int] | None = None,
    riff_lengths: Sequence[int] | None = None,
    episodes: int = 32,
    seed: int = 0,
    obs_type: str | None = None,
    env_args: Mapping[str, Any] | None = None,
    player_args: Mapping[str, Any] | None = None,
    plot: str | Path | None = None,
    overwrite: bool = False,
) -> dict[str, Any]:
    """Sweep the size of each mode that needs memory, and write a PNG if asked.

    `sizes` chooses the modes, each with its values or None for its usual ones. `delays` and
    `riff_lengths` are short for blind's and echo's, and either one chooses both of those modes.
    `player` is anything that `evaluate` takes. Every song is played to its end.
    """
    if plot is not None:
        require_new(Path(plot), overwrite)
    known = {name: mode.size for name, mode in REGISTERED.items() if mode.size}
    wanted = dict(sizes or {})
    if delays is not None or riff_lengths is not None:
        wanted = {blind.MODE.name: delays, echo.MODE.name: riff_lengths} | wanted
    for name in wanted:
        check_name("mode with a size", name, known)
    wanted = wanted or dict.fromkeys(known)
    own_options = {*_OWN_OPTIONS, *(known[name].option for name in wanted)}
    if taken := [name for name in options or () if name in own_options]:
        raise UserError(f"the profile sets the option {taken[0]} itself")
    episodes = check("episodes", episodes, Whole(2, 1_000_000))
    chosen = Player(player, player_args)
    base = chosen.task(None, obs_type, options, env_args)
    if not base.is_ours:
        raise UserError(f"{chosen.name} was trained on {base.env}, so it cannot play Endless Hero")
    fixed = {name: value for name, value in base.options.items() if name not in own_options}

    def task(mode: str, value: int) -> Task:
        own = {**fixed, known[mode].option: value, "can_fail": False}
        return dataclasses.replace(base, env=id_of(mode), options=own)

    # Demands first: they are quick, and a bad value is then refused before any long play.
    sweeps, to_play = [], []
    for mode, values in wanted.items():
        size = known[mode]
        if values is None:
            values = _playable({value: task(mode, value) for value in size.values})
        kind = OPTIONS[size.option]["kind"]
        tasks = {check(size.option, value, kind): task(mode, value) for value in sorted(values)}
        points = [{"value": value, **_demand(own, size)} for value, own in tasks.items()]
        to_play += [(point, tasks[point["value"]], size) for point in points]
        if points:
            swept = {"env": id_of(mode), "option": size.option, "figure": size.figure}
            boundary = size.boundary(_resolved(tasks[min(tasks)]))
            sweeps.append(swept | {"boundary": boundary, "points": points})
    if not sweeps:
        raise UserError("a profile needs at least one delay, riff length or other size")
    for point, hidden, size in to_play:
        twin = dataclasses.replace(hidden, options={**hidden.options, "reveal": True})
        point["player"] = _accuracy(chosen, hidden, size, episodes, seed)
        point["twin"] = _accuracy(chosen, twin, size, episodes, seed)
    about = {"player": chosen.name, "privileged": chosen.privileged, "options": fixed}
    result = {**about, "episodes": episodes, "seed": seed, "sweeps": sweeps}
    if plot is not None:
        write_new(Path(plot), _chart(result).render(), overwrite)
    return result | {"plot": plot and str(plot)}


def _chart(result: Mapping[str, Any]) -> Chart:
    """A row of panels for each sweep: accuracy against steps held, and against bits held."""
    units = {"memory_span": "steps held", "memory_bits": "bits held"}
    panels = list(itertools.product(result["sweeps"], units))
    title = f"Memory profile of {result['player']}{' (privileged)' if result['privileged'] else ''}"
    headings = [f"{sweep['env']}, by {sweep['option']}" for sweep, _ in panels]
    chart = Chart(title, headings, 2, (4.5, 3.2), ylim=(-0.02, 1.03))
    for axes, (sweep, key) in zip(chart.panels, panels, strict=True):
        points, boundary = sweep["points"], sweep["boundary"]
        for who in "player", "twin":
            chart.line(axes, who, ([own[key], *own[who].values()] for own in points))
        floors = ((own[key], own["floor"]) for own in points)
        chart.line(axes, "guessing floor", floors, color=GUIDE_COLOUR, ls="--", marker="")
        axes.set(xlabel=units[key], ylabel=sweep["figure"])
        values, held = ([own[name] for own in points] for name in ("value", key))
        if boundary and values[0] < boundary <= values[-1]:
            mark(axes, np.interp(boundary, values, held), f"the picture changes at {boundary}")
    return chart


def _resolved(task: Task) -> Options:
    from endless_hero.simulation.episode_plans import resolve

    named = check_options({name: own for name, own in task.named.items() if name in OPTIONS})
    if lists := [name for name, own in named.items() if isinstance(own, tuple)]:
        raise UserError(f"a guessing floor needs one value for {lists[0]}, not a list")
    return resolve(named)


def _playable(tasks: dict[int, Task]) -> list[int]:
    """Those of a mode's usual sizes that the other options allow, such as `curtain_steps`."""
    playable, refusals = [], []
    for value, task in tasks.items():
        try:
            _resolved(task)
            playable.append(value)
        except UserError as refusal:
            refusals.append(refusal)
    if not playable:
        raise UserError(f"{refusals[-1]}; name the modes to sweep, and leave this one out")
    return playable


def _demand(task: Task, size: Size) -> dict[str, Any]:
    """What the task asks of flawless play, and what no memory at all can score."""
    from endless_hero.floors import guessing_floor

    floors = guessing_floor(**{**task.presets, **task.options})
    flawless = evaluate_task(Player("oracle"), dataclasses.replace(task, obs_type="vector"), 1, 0)
    held = {key: flawless["means"][key] for key in ("memory_span", "memory_bits")}
    return {"floor": floors.get(size.figure), **held}


def _accuracy(player: Player, task: Task, size: Size, episodes: int, seed: int) -> dict[str, float]:
    """Pooled over the episodes, as the floor is, with a 95% bootstrap interval."""
    played = [
        episode.figures for episode in play_episodes(player, task, episodes, Seeds.unseen(seed))
    ]
    hits, chances = np.array([(own["hits"], own["notes"] + own["wrong"]) for own in played]).T
    if size.figure == "success":
        hits, chances = np.array([(own["success"], 1) for own in played]).T
    low, high = bootstrap_interval(hits, chances, statistic=_pooled_share, seed=seed)
    return {"accuracy": float(_pooled_share(hits, chances)), "low": low, "high": high}


def _pooled_share(hits: np.ndarray, chances: np.ndarray) -> Any:
    return hits.sum(axis=-1) / chances.sum(axis=-1)
