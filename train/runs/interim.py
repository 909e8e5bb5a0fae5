"""Scoring the agent while it trains, on the target task and on any others that the run names."""

import math
from collections.abc import Mapping
from contextlib import closing

from endless_hero.checks import Table, UserError, check
from endless_hero.envs.changing_options import set_options
from endless_hero.storage.toml_files import blaming
from endless_hero.train.figures import headline_figure
from endless_hero.train.games import Task, make_games
from endless_hero.train.players.evaluation import evaluate_task
from endless_hero.train.players.variations import score_variations
from endless_hero.train.runs.callbacks import Callback
from endless_hero.train.runs.collapse import LaneWatch
from endless_hero.train.runs.pupil import playing
from endless_hero.train.runs.trainer import Trainer
from endless_hero.train.seeds import Purpose, derive_seed

# Far below the closing table's, as an endless agent would spend longer on tests than on training.
INTERIM_CAP = 2_000
HEADLINES = ("accuracy", "progress", "success", "return")
DEFAULT_EVALUATIONS, SHORTEST_DEFAULT_GAP = 10, 10_000


def target_task(trainer: Trainer) -> Task:
    config = trainer.config
    task = config.task.with_options(trainer.target)
    # What a library holds back is for the closing table, and must not decide when to stop.
    return task if config.stop_at is not None and "song" in task.named else task.unseen()


def headline(trainer: Trainer) -> str:
    return headline_figure([target_task(trainer)])


def evaluation_is_due(trainer: Trainer, row: Mapping[str, float]) -> bool:
    """After the update that wrote this row."""
    config = trainer.config
    if config.epoch_episodes:
        gap, now, gained = config.epoch_episodes, trainer.episodes, row["episodes"]
    else:
        gap = config.interim_steps or max(SHORTEST_DEFAULT_GAP, config.steps // DEFAULT_EVALUATIONS)
        now, gained = trainer.step, trainer.update_steps
    return now // gap > (now - gained) // gap or trainer.share_done >= 1


class InterimEvaluation(Callback):
    """Always on the same unseen songs. It draws from none of training's random streams."""

    def __init__(self, trainer: Trainer) -> None:
        config = trainer.config
        self._config, self._agent, self._target = config, trainer.agent, target_task(trainer)
        if self._target.is_ours:
            with blaming("target"):
                games = make_games(self._target, 1)
            with closing(games.envs):
                for name, own in config.interim_tasks.items():
                    with blaming(f"interim_tasks.{name}"):
                        set_options(games.envs, check("it", own, Table()))

    def on_update(self, trainer: Trainer, row: dict[str, float]) -> None:
        if not evaluation_is_due(trainer, row):
            return
        row |= (figures := trainer.ranks.from_leader(self.figures() if trainer.ranks.leads else {}))
        name = self._config.stop_figure or headline(trainer)
        if figures and self._config.stop_figure and f"eval/target/{name}" not in figures:
            raise UserError(f"stop_figure is {name}, but the env reports no such figure")
        trainer.score = figures.get(f"eval/target/{name}", -math.inf)

    def figures(self) -> dict[str, float]:
        config = self._config
        if not config.interim_episodes:
            return {}
        budget = config.interim_episodes, config.seed, INTERIM_CAP
        # A lucky score would both stop the run and be counted again in the closing table.
        seed = config.seed if config.stop_at is None else derive_seed(config.seed, Purpose.STOPPING)
        with playing(self._agent) as player:
            watch = LaneWatch(player)
            target = evaluate_task(watch, self._target, budget[0], seed, INTERIM_CAP)["means"]
            others = score_variations(player, self._target, config.interim_tasks, *budget)
        figures = {f"eval/target/{key}": value for key, value in target.items()}
        if self._target.is_ours:
            figures["collapse/unstruck_lanes"] = len(watch.unstruck)
        return figures | {
            f"eval/{name}/{key}": means[key]
            for name, means in others.items()
            for key in HEADLINES
            if key in means
        }
