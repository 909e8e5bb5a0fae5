"""Check a folder of real songs against its expected.json, and have the oracle play each one.

expected.json maps each song folder's name to its `shift_s` and `difficulties`, as
`endless-hero song --json` gives them. A song with no difficulties must say it has no lead guitar.
"""

import argparse
import io
import json
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np

from endless_hero import load_song, set_options
from endless_hero.bots import BOTS
from endless_hero.checks import UserError
from endless_hero.cli import main as command_line

TOLERANCE_S = 0.002
STEPS_PER_SECOND = 60


def song_command(folder: Path, *flags: str) -> str:
    with redirect_stdout(io.StringIO()) as output:
        if command_line(["song", str(folder), *flags]):
            raise UserError("`endless-hero song` failed")
    return output.getvalue()


def description_faults(folder: Path, expected: dict[str, Any]) -> Iterator[str]:
    found = json.loads(song_command(folder, "--json"))
    parts, wanted = found["difficulties"], expected["difficulties"]
    if abs(found["shift_s"] - expected["shift_s"]) > TOLERANCE_S:
        yield f"shift_s is {found['shift_s']}, not {expected['shift_s']}"
    if parts.keys() != wanted.keys():
        yield f"the difficulties are {list(parts)}, not {list(wanted)}"
    if not wanted and "no lead guitar" not in song_command(folder):
        yield "it does not say that it has no lead guitar"
    for difficulty in filter(parts.__contains__, wanted):
        for key, value in wanted[difficulty].items():
            if abs(parts[difficulty][key] - value) > (TOLERANCE_S if key.endswith("_s") else 0):
                yield f"{difficulty} {key} is {parts[difficulty][key]}, not {value}"


def oracle_episodes(folder: Path, difficulties: list[str]) -> dict[str, dict[str, int]]:
    """The oracle's hits, misses and wrong strikes at each difficulty, played side by side."""
    envs = gym.make_vec("Hero-v0", len(difficulties), obs_type="vector")
    shared = {"song": str(folder), "steps_per_second": STEPS_PER_SECOND}
    set_options(envs, [{**shared, "difficulty": name} for name in difficulties])
    oracle = BOTS["oracle"](envs)
    observations, _ = envs.reset(seed=0)
    starts = np.zeros(len(difficulties), bool)
    results: dict[str, dict[str, int]] = {}
    while len(results) < len(difficulties):
        observations, _, terminated, truncated, info = envs.step(oracle(observations, starts))
        for game in np.flatnonzero(terminated | truncated):
            final = {key: int(info[key][game]) for key in ("hits", "misses", "wrong")}
            results.setdefault(difficulties[game], final)
    envs.close()
    return results


def oracle_faults(folder: Path) -> Iterator[str]:
    song = load_song(folder)
    if song.parts:
        for difficulty, result in oracle_episodes(folder, list(song.difficulties)).items():
            # Counted from the file, so that a note which the engine drops is noticed.
            notes = len(song.notes(difficulty).playable())
            if result != {"hits": notes, "misses": 0, "wrong": 0}:
                yield f"{difficulty} has {notes} notes, and the oracle had {result}"


def faults_of(folder: Path, expected: dict[str, Any]) -> list[str]:
    try:
        return [*description_faults(folder, expected), *oracle_faults(folder)]
    except UserError as error:
        return [str(error)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="It holds expected.json and the song folders.")
    root = parser.parse_args().folder
    if not (root / "expected.json").is_file():
        parser.error(f"{root} has no expected.json")
    songs = json.loads((root / "expected.json").read_bytes())
    failed = 0
    for name, expected in songs.items():
        faults = faults_of(root / name, expected)
        notes = sum(part["notes"] for part in expected["difficulties"].values())
        passed = f"ok, {notes:,} notes" if notes else "ok, no lead guitar"
        print(f"{name}: {'; '.join(faults) or passed}", flush=True)
        failed += bool(faults)
    print(f"{len(songs) - failed} of {len(songs)} songs are as expected")
    raise SystemExit(1 if failed or not songs else 0)


if __name__ == "__main__":
    main()
