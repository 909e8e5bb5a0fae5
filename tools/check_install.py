"""Install the last commit as a wheel and from a git URL, and train with each.

Each must also score every shipped agent, by its name, as its card says, hold the reference,
and enter a core and a teacher from examples/ in the suites.
Each runs from an empty folder, and from one that holds a user's own train.py and models/.
The runs are short, unless --full asks for the main job and both whole suites.
"""

import argparse
import json
import math
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import venv
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parent.parent
WAYS = ["wheel", "git"]
SHORT_RUN = ["--steps", "4096", "--eval-episodes", "4"]
TRAP = "raise SystemExit('a file of the user was imported in place of ours')\n"


def install(requirement: str, place: Path) -> Path:
    """A fresh venv that borrows this one's dependencies, but not its editable install."""
    venv.create(place, with_pip=True)
    packages = Path(sysconfig.get_path("purelib", vars={"base": str(place)}))
    pip = [str(place / "bin" / "pip"), "install", "--quiet", "--no-deps", requirement]
    subprocess.run(pip, check=True)
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    installed = {path.name for path in packages.iterdir()}
    if (
        installed & {"models", "train", "curricula", "tests"}
        or not (packages / "endless_hero/train/config/presets").is_dir()
    ):
        raise SystemExit(f"{requirement} installed the wrong folders: {sorted(installed)}")
    return place / "bin"


def train(command: list[str], folder: Path, settings: list[str]) -> None:
    environment = {**os.environ, "WANDB_MODE": "offline", "WANDB_ERROR_REPORTING": "false"}
    arguments = [*command, "train", "--json", *settings]
    summary = json.loads(subprocess.check_output(arguments, cwd=folder, env=environment))
    if not all((folder / summary[name]).is_file() for name in ("curve", "gif")):
        raise SystemExit(f"the run in {folder} left no curve or no GIF")
    progress = {name: own["means"]["progress"] for name, own in summary["evaluation"].items()}
    print(f"{folder.name}: {summary['steps']:,} steps, progress {progress}", flush=True)


def score_shipped_agents(command: list[str], folder: Path, source: Path) -> None:
    for path in sorted(source.glob("train/shipped_agents/*/agent.json")):
        name, card = path.parent.name, json.loads(path.read_bytes())
        level = max(card["scores"], key=card["scores"].get)
        arguments = [*command, "eval", name, "--option", f"difficulty={level}", "--json"]
        score = json.loads(subprocess.check_output(arguments, cwd=folder))["means"][card["figure"]]
        # Another processor may round a close choice the other way.
        if not math.isclose(score, card["scores"][level], rel_tol=0.05, abs_tol=0.05):
            raise SystemExit(f"{name} scores {score} on {level}, and not {card['scores'][level]}")
        print(f"{name}: {card['figure']} {score:.3g} on {level}", flush=True)


def count_reference(python: Path, folder: Path, source: Path) -> None:
    program = "from endless_hero import suite; print(len(suite.reference()))"
    found = int(subprocess.check_output([python, "-c", program], cwd=folder))
    if not 0 < found == len(list(source.glob("endless_hero/suite/reference/memory-v2/*.json"))):
        raise SystemExit(f"{python} finds {found} of the suite's reference results")


def enter_suites(command: list[str], folder: Path, source: Path, full: bool) -> None:
    entrants = {
        "my_core.py": ("--model my_core:MinGru", "--skills recall --candidate learning_rate=0.01"),
        "my_teacher.py": ("--curriculum my_teacher:Frontier", "--challenges shuffled"),
    }
    for name, (entrant, one_task) in entrants.items():
        flags = entrant if full else f"{entrant} {one_task}"
        shutil.copy(source / "examples" / name, folder)
        arguments = [*command, "suite", *flags.split(), "--wandb", "disabled", "--json"]
        result = json.loads(subprocess.check_output(arguments, cwd=folder))
        cells = result.get("skills") or result["challenges"]
        if not any(row["reference"] for row in result["entrants"]):
            raise SystemExit(f"{name} has no reference beside it in {result['suite']}")
        print(f"{name} in {result['suite']}: score {result['score']}, {cells}", flush=True)


def main(scratch: Path, chosen: list[str], full: bool) -> None:
    source = scratch / "source"
    subprocess.run(["git", "clone", "--quiet", REPOSITORY, source], check=True)
    subprocess.run(
        [sys.executable, "-m", "build", "--outdir", scratch, source],
        check=True,
        stdout=subprocess.DEVNULL,
    )
    ways = {"wheel": str(next(scratch.glob("*.whl"))), "git": f"git+{source.as_uri()}"}
    for way in chosen:
        programs = install(ways[way], scratch / way)
        empty, crowded = scratch / f"{way}-empty", scratch / f"{way}-crowded"
        empty.mkdir()
        (crowded / "models").mkdir(parents=True)
        for name in ("train.py", "models/__init__.py"):
            (crowded / name).write_text(TRAP)
        train([str(programs / "endless-hero")], empty, ["endless"] if full else SHORT_RUN)
        score_shipped_agents([str(programs / "endless-hero")], empty, source)
        count_reference(programs / "python", empty, source)
        enter_suites([str(programs / "endless-hero")], empty, source, full)
        # With -m, Python puts the user's folder first on the path.
        train([str(programs / "python"), "-m", "endless_hero"], crowded, SHORT_RUN)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true")
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=WAYS)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder), args.ways, args.full)
