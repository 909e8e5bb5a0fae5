"""All that changes while a run trains, and the one step that changes it."""

import json
import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import torch

from endless_hero.checks import UserError
from endless_hero.curricula import EpisodeResult
from endless_hero.curricula.mix import TaskMix
from endless_hero.policy import Policy
from endless_hero.train.algorithms import LEARNERS
from endless_hero.train.algorithms.footprint import refuse_oversized
from endless_hero.train.algorithms.networks import load_weights
from endless_hero.train.figures import episode_figures, mean_figures, plain
from endless_hero.train.games import Games, make_games
from endless_hero.train.hardware.devices import choose_device
from endless_hero.train.hardware.ranks import Ranks
from endless_hero.train.players.trained import AgentPolicy
from endless_hero.train.runs.collector import Collector
from endless_hero.train.runs.interim import InterimEvaluation
from endless_hero.train.runs.scheduling import make_scheduler
from endless_hero.train.runs.warm_start import WarmStart
from endless_hero.train.seeds import Purpose, derive_seed
from endless_hero.train.settings import TrainConfig

CENTRING_UPDATES = 100  # about how many recent rollouts the mean observation is taken over


@contextmanager
def _without_denormals() -> Iterator[None]:
    """A dead unit's momentum decays to numbers so small that a CPU is ten times slower on them."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


class Trainer:
    def __init__(self, config: TrainConfig, ranks: Ranks, warm: WarmStart | None = None) -> None:
        self.config, self._ranks = config, ranks
        self.device = choose_device(config.device, ranks.local_rank)
        if self.device.type == "cuda":
            torch.cuda.set_device(self.device)
        torch.set_num_threads(config.threads)
        self.games = make_games(config.training_task, config.num_envs)
        self.scheduler = make_scheduler(config, self.games)
        learner = LEARNERS[config.algo]
        refuse_oversized(config, learner, self.games, self.device)
        torch.manual_seed(derive_seed(config.seed, Purpose.WEIGHTS))
        self.agent = learner.make_network(config, self.games).to(self.device)
        if warm:  # before the learner, which may copy the network
            warm.load_into(self.agent, config)
        torch.manual_seed(derive_seed(config.seed, Purpose.ACTING, ranks.rank))
        self.collector = Collector(config, self.games, self.agent, self.scheduler, ranks.rank)
        self.learner = learner(config, self.agent, self.games, ranks)
        self.stages = [] if self.scheduler is None else self.scheduler.tasks()
        self.target = config.target or (self.stages[-1] if self.stages else {})
        self.interim = InterimEvaluation(config, self.agent, self.target)
        self.seed_option: str = getattr(self.scheduler, "seed_option", "song_seed")
        self._mix = TaskMix(self.stages, self.seed_option)
        self.step = self.episodes = 0
        self._score = -math.inf  # on the target, at the last evaluation

    @property
    def share_done(self) -> float:
        """What the schedules go by. The run is over at 1."""
        if self.config.stop_at is not None and self._score >= self.config.stop_at:
            return 1.0
        return max(
            self.step / self.config.steps, self.episodes / (self.config.episodes or math.inf)
        )

    def iterate(self) -> dict[str, float]:
        """Collect one rollout and learn from it. Returns the metrics of all ranks."""
        rollout, results = self.collector.collect(self.step)
        with _without_denormals():
            learning = self.learner.update(rollout, self.share_done)
        self._recentre(rollout.inputs.observations[-1])
        self.step += rollout.log_probs.numel() * self._ranks.count

        gathered = self._ranks.gather((results, learning))
        results = [result for own, _ in gathered for result in own]
        self.episodes += len(results)
        self._sit_exams()
        sections = {
            "episode": mean_figures(
                [
                    episode_figures(result.info, result.episode_return, result.length)
                    for result in results
                ]
            ),
            "learner": mean_figures([own for _, own in gathered]),
            "curriculum": self._teach_scheduler(results),
        }
        row = {
            f"{section}/{name}": float(value)
            for section, part in sections.items()
            for name, value in part.items()
        }
        return {"step": self.step, "episodes": len(results), **row, **self._mix.figures(results)}

    def evaluate(self) -> dict[str, float]:
        """The leader's figures from an evaluation during training. All ranks must call this."""
        figures = self._ranks.from_leader(self.interim.figures() if self._ranks.leads else {})
        name = self.config.stop_figure or self.interim.headline
        if figures and self.config.stop_figure and f"eval/target/{name}" not in figures:
            raise UserError(f"stop_figure is {name}, but the env reports no such figure")
        self._score = figures.get(f"eval/target/{name}", -math.inf)
        return figures

    def _recentre(self, observations: torch.Tensor) -> None:
        """Only between an update and the next rollout, so that both see the same inputs."""
        encoder = self.agent.encoder
        updates = self.step // (
            self.config.num_envs * self.config.rollout_steps * self._ranks.count
        )
        # Trained weights rely on the mean that they came with, so that one must not jump.
        known = CENTRING_UPDATES if self.config.init_from else min(updates + 1, CENTRING_UPDATES)
        encoder.recentre(observations, 1 / known)
        self._ranks.average([own for own in encoder.buffers() if own.is_floating_point()])

    def _sit_exams(self) -> None:
        """For a scheduler that moves by how the agent does with its likeliest actions."""
        if examine := getattr(self.scheduler, "examine", None):
            examine(self.step, self._likeliest_policy, self.share_done >= 1)
            self.agent.train()

    def _likeliest_policy(self, envs: Any) -> Policy:
        return AgentPolicy(self.agent.eval(), Games(envs, {}))

    def _teach_scheduler(self, results: list[EpisodeResult]) -> Mapping[str, float]:
        if self.scheduler is None:
            return {}
        for result in results:
            self.scheduler.record(result)
        if self._ranks.count > 1:
            self.scheduler.load_state_dict(self._ranks.from_leader(self.scheduler.state_dict()))
        return self.scheduler.metrics()

    def state_dict(self) -> dict[str, Any]:
        """Only tensors and plain values, for `weights_only`. All ranks must call this."""
        own = {"collector": self.collector.state_dict(), "rng": torch.get_rng_state()}
        own["learner"] = self.learner.state_dict()
        if self.device.type == "cuda":
            own["cuda_rng"] = torch.cuda.get_rng_state()
        scheduler = None if self.scheduler is None else self.scheduler.state_dict()
        return {
            "step": self.step,
            "episodes": self.episodes,
            "score": self._score,
            "agent": self.agent.state_dict(),
            **self.learner.optimizer_state(),
            "scheduler": json.dumps(scheduler, default=plain),
            "ranks": self._ranks.gather(own),
        }

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        if len(state["ranks"]) != self._ranks.count:
            raise UserError(
                f"the run was trained on {len(state['ranks'])} ranks, "
                f"and cannot resume on {self._ranks.count}"
            )
        self.step, self.episodes = state["step"], state["episodes"]
        self._score = state["score"]
        load_weights(self.agent, state["agent"], self.games)
        self.learner.load_optimizer_state(state)
        if self.scheduler is not None:
            self.scheduler.load_state_dict(json.loads(state["scheduler"]))
        own = state["ranks"][self._ranks.rank]
        self.collector.load_state_dict(own["collector"], self.step)
        self.learner.load_state_dict(own["learner"])
        torch.set_rng_state(own["rng"])
        if self.device.type == "cuda" and "cuda_rng" in own:
            torch.cuda.set_rng_state(own["cuda_rng"])
