"""A generated song as a .chart."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from endless_hero.checks import UserError, check_name
from endless_hero.envs.registry import ENV_IDS, id_presets
from endless_hero.options import Options, check_options, named_options
from endless_hero.songs.chart_writer import chart_text
from endless_hero.songs.limits import MAX_CHART_BYTES

ENDLESS_SECONDS = 180
MAX_SECONDS = 3_600
_RESOLUTION = 480
_SLOWEST_BPM = 60  # here half a tick is 1 ms, which is less than half of the shortest step


def export_chart(
    env_id: str = "Hero-v0", options: Mapping[str, Any] | None = None, seed: int = 0
) -> str:
    """The text of a .chart: the notes that a flawless player strikes after `reset(seed=seed)`.

    An endless song stops at `max_steps` or `target_progress`, or else after three minutes.
    """
    # Here, so that importing the package compiles and loads nothing.
    from endless_hero.envs.single import HeroEnv
    from endless_hero.simulation.episode_plans import resolve

    presets = id_presets(env_id)
    if presets is None:
        check_name("env", env_id, ENV_IDS)
    given = named_options(options or {})
    if "song" in given:
        raise UserError("only a generated song can be exported; leave out the song option")
    named = {**(presets or {}), **given}
    env = HeroEnv(obs_type="vector", **named)
    _, info = env.reset(seed=seed)
    drawn = {name: info[name] for name, value in named.items() if isinstance(value, tuple)}
    episode = resolve(check_options({**named, **drawn}))

    name = f"{env_id} {episode.difficulty} {info['song_seed']}"
    text = _chart_text(name, episode, _flawless_strikes(env, info, episode))
    if len(text) > MAX_CHART_BYTES:
        raise UserError(
            f"the chart would have {len(text):,} bytes; the limit is {MAX_CHART_BYTES // 2**20} MiB"
        )
    return text


def _flawless_strikes(env: Any, info: dict[str, Any], episode: Options) -> list[tuple[int, int]]:
    """The step and the lane of each note."""
    unbounded = episode.endless and not (episode.max_steps or episode.target_progress)
    strikes: list[tuple[int, int]] = []
    last_step = (ENDLESS_SECONDS if unbounded else MAX_SECONDS) * episode.steps_per_second
    for step in range(1, last_step + 1):
        due = info["ground_truth"]
        strikes += ((step, lane) for lane in np.flatnonzero(due).tolist())
        _, _, terminated, truncated, info = env.step(due)
        if terminated or truncated:
            break
    else:
        if not unbounded:
            raise UserError(
                f"an exported song may last {MAX_SECONDS // 60} minutes, and this one is longer; "
                f"set max_steps to {last_step} or less"
            )
    if not strikes:
        raise UserError(f"the song ends after {step} steps, before its first note; raise max_steps")
    return strikes


def _chart_text(name: str, episode: Options, strikes: list[tuple[int, int]]) -> str:
    bpm = episode.bpm
    while bpm < _SLOWEST_BPM:
        bpm *= 2
    tempo = round(bpm * 1000)
    step_ticks = _RESOLUTION * tempo / 60_000 / episode.steps_per_second
    notes = [(round(step * step_ticks), lane, 0) for step, lane in strikes]
    return chart_text({episode.difficulty: notes}, _RESOLUTION, tempo, name)
