"""How a run ends: a table of results on unseen songs, and a GIF."""

import sys
from pathlib import Path
from typing import Any

import numpy as np

from endless_hero.envs.registry import is_paper_id
from endless_hero.models.core import count_reals
from endless_hero.options import DIFFICULTIES
from endless_hero.simulation.episode_plans import make_plan
from endless_hero.surviving import surviving
from endless_hero.train.folders.run_folder import RunFolder
from endless_hero.train.folders.run_formats import SUMMARY_FORMAT
from endless_hero.train.games import Task
from endless_hero.train.players.evaluation import evaluate_task
from endless_hero.train.players.player import Player
from endless_hero.train.players.watching import encode_gif, frames
from endless_hero.train.runs.collapse import LaneWatch
from endless_hero.train.runs.core_warning import core_fault
from endless_hero.train.runs.trainer import Trainer

GIF_SECONDS = 10


def summarise(folder: RunFolder, trainer: Trainer, curve: Path | None) -> dict[str, Any]:
    # Played from the checkpoint, so that these are the figures that `eval` gives.
    player, config = Player(folder.path), folder.config()
    target = player.task()
    target_name, tasks = "target", {"target": target}
    # The paper's game has other spaces at other difficulties, and a song may not have them all.
    if target.is_ours and not is_paper_id(target.env) and "song" not in target.named:
        tasks = {name: player.task(options={"difficulty": name}) for name in DIFFICULTIES}
        target_name = next((name for name in tasks if _same_game(target, tasks[name])), "target")
        tasks.setdefault(target_name, target)
    gif = None
    if config.gif and target.is_ours:
        with surviving("the GIF"):
            pictures = frames(player, target, episodes=1, seed=config.seed, with_truth=False)
            gif = folder.write("agent.gif", encode_gif(pictures, GIF_SECONDS))
    watch = LaneWatch(player)
    evaluation = {
        name: evaluate_task(
            watch if name == target_name else player, task, config.eval_episodes, config.seed
        )
        for name, task in tasks.items()
        if config.eval_episodes
    }
    if watch.collapse:
        print(f"warning: the run collapsed: {watch.collapse}", file=sys.stderr)
    taught = trainer.scheduler.metrics() if trainer.scheduler else {}
    summary = {
        "run_dir": str(folder.path),
        "steps": trainer.step,
        "training_seconds": trainer.seconds,
        "parameters": count_reals(trainer.agent.parameters()),
        "privileged": player.privileged,
        "core_fault": core_fault(config),
        "target": target_name,
        "evaluation": evaluation,
        "curriculum": {name: float(value) for name, value in taught.items()},
        "collapse": watch.collapse,
        "curve": curve and str(curve),
        "gif": gif and str(gif),
        "videos": sorted(map(str, folder.path.glob("videos/step-*.gif"))),
    }
    folder.write_json("summary.json", SUMMARY_FORMAT, summary)
    return SUMMARY_FORMAT.stamp(summary)


def _same_game(*tasks: Task) -> bool:
    first, second = (make_plan(task.presets, task.options) for task in tasks)
    return np.array_equal(first.rules, second.rules) and first.song_seeds == second.song_seeds
