"""Scoring the agent while it trains, on the target task and on any others that the run names."""

import dataclasses
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from typing import Any

import torch

from endless_hero.checks import Table, check
from endless_hero.envs.changing_options import set_options
from endless_hero.policy import Policy
from endless_hero.storage.toml_files import blaming
from endless_hero.train.algorithms.networks import AnyAgent
from endless_hero.train.figures import headline_figure
from endless_hero.train.games import Games, make_games
from endless_hero.train.players.evaluation import evaluate_task
from endless_hero.train.players.player import Player
from endless_hero.train.players.trained import AgentPolicy
from endless_hero.train.players.variations import score_variations
from endless_hero.train.runs.collapse import LaneWatch
from endless_hero.train.settings import TrainConfig

# Far below the closing table's, as an endless agent would spend longer on tests than on training.
INTERIM_CAP = 2_000
HEADLINES = ("accuracy", "progress", "success", "return")
DEFAULT_EVALUATIONS, SHORTEST_DEFAULT_GAP = 10, 10_000


class _Learner(Player):
    def __init__(self, agent: AnyAgent) -> None:
        super().__init__(AgentPolicy)
        self._agent = agent

    def policy(self, games: Games, seed: int, seated: bool = False) -> Policy:
        return AgentPolicy(self._agent, games)


@contextmanager
def playing(agent: AnyAgent) -> Iterator[Player]:
    """An agent in training as a player. It leaves training's random streams as they were."""
    with torch.random.fork_rng([agent.device] if agent.device.type == "cuda" else []):
        yield _Learner(agent.eval())
    agent.train()


class InterimEvaluation:
    """Always on the same unseen songs. It draws from none of training's random streams."""

    def __init__(self, config: TrainConfig, agent: AnyAgent, target: Mapping[str, Any]) -> None:
        self._config, self._agent = config, agent
        self._gap = config.interim_steps or max(
            SHORTEST_DEFAULT_GAP, config.steps // DEFAULT_EVALUATIONS
        )
        options = {**config.options, **target}
        options.pop("song_seed", None)
        self._target = dataclasses.replace(config.task, options=options)
        self.headline = headline_figure([self._target])
        if self._target.is_ours:
            with blaming("target"):
                games = make_games(self._target, 1)
            with closing(games.envs):
                for name, own in config.interim_tasks.items():
                    with blaming(f"interim_tasks.{name}"):
                        set_options(games.envs, check("it", own, Table()))

    def is_due(self, row: Mapping[str, float], last_step: int, episodes: int) -> bool:
        """After the update that wrote this row, in a run that has now played so many episodes."""
        if gap := self._config.epoch_episodes:
            return episodes // gap > (episodes - row["episodes"]) // gap
        return row["step"] // self._gap > last_step // self._gap

    def figures(self) -> dict[str, float]:
        config = self._config
        if not config.interim_episodes:
            return {}
        budget = config.interim_episodes, config.seed, INTERIM_CAP
        with playing(self._agent) as player:
            watch = LaneWatch(player)
            target = evaluate_task(watch, self._target, *budget)["means"]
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
