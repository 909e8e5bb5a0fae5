"""Playing a batch of games for a fixed number of steps, and keeping what a learner learns from."""

import json
import sys
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch

from endless_hero.curricula import EpisodeResult, Scheduler
from endless_hero.models.actor import frozen
from endless_hero.models.agent import Inputs
from endless_hero.train.algorithms.networks import AnyAgent, truth_size
from endless_hero.train.algorithms.rollout import Outcomes, Rollout
from endless_hero.train.algorithms.spaces import ActionCoder, ObservationCoder
from endless_hero.train.figures import plain
from endless_hero.train.games import Games, final_infos
from endless_hero.train.hardware.devices import to_device
from endless_hero.train.seeds import Purpose, derive_seed
from endless_hero.train.settings import TrainConfig


class Collector:
    def __init__(
        self,
        config: TrainConfig,
        games: Games,
        agent: AnyAgent,
        scheduler: Scheduler | None,
        rank: int = 0,
    ) -> None:
        self._config, self._games, self._agent, self._scheduler = config, games, agent, scheduler
        self._rank, self._device = rank, agent.device
        self._coder = ActionCoder(games.envs.single_action_space)
        self._observation_coder = ObservationCoder(games.envs.single_observation_space)
        if (text := self._observation_coder.left_out) and rank == 0:
            print(f"the agent reads no text, so it is not shown {', '.join(text)}", file=sys.stderr)
        self._rng = np.random.default_rng(derive_seed(config.seed, Purpose.CURRICULUM, rank))
        self._begin_all(step=0)

    def _begin_all(self, step: int) -> None:
        count, agent = self._games.count, self._agent
        self._options: list[Mapping[str, Any]] = [{}] * count
        # Each episode's return, length and summed value error so far.
        self._totals = np.zeros((count, 3))
        self._truth = np.zeros((count, truth_size(self._config, self._games)), np.float32)
        self._truth_known = np.zeros(count, bool)
        everyone = np.ones(count, bool)
        seed = derive_seed(self._config.seed, Purpose.GAMES, self._rank, step)
        observations = self._observation_coder.pack(self._begin(everyone, step, seed))
        self._inputs = self._as_inputs(
            observations, everyone, self._coder.blank(count), np.zeros(count)
        )
        self._state = agent.initial_state(count)

    @property
    def options(self) -> Sequence[Mapping[str, Any]]:
        """What the scheduler proposed for the episode that each game is in."""
        return self._options

    def _as_inputs(self, *parts: Any) -> Inputs:
        return Inputs(*(to_device(part[None], self._device) for part in parts))

    def _begin(self, mask: np.ndarray, step: int, seed: int | None = None) -> Any:
        if self._scheduler is not None:
            for game in np.flatnonzero(mask).tolist():
                self._options[game] = self._scheduler.propose(step, self._rng)
        observations, infos = self._games.begin(
            mask, None if self._scheduler is None else self._options, seed
        )
        self._truth_known[mask] = False
        for info in infos:
            self._read_truth(info)
        return observations

    def _read_truth(self, info: dict[str, Any]) -> None:
        if self._truth.size and "ground_truth" in info:
            given = info["_ground_truth"]
            self._truth[given] = info["ground_truth"].reshape(self._truth.shape)[given]
            self._truth_known[given] = info.get("ground_truth_known", given)[given]

    def collect(self, step: int) -> Rollout:
        """The next rollout of a run that has taken `step` steps."""
        with torch.no_grad(), frozen(self._agent):
            return self._play(step)

    def _play(self, step: int) -> Rollout:
        config, agent, coder = self._config, self._agent, self._observation_coder
        shape = config.rollout_steps, self._games.count
        rewards, final_values = np.zeros((2, *shape))
        ends, terminations, known = np.zeros((3, *shape), bool)
        truths = np.zeros((*shape, self._truth.shape[1]), np.float32)
        seen = np.empty((shape[0] + 1, shape[1], *coder.shape), coder.dtype)
        seen[0] = self._inputs.observations[0].cpu().numpy()
        finals: list[dict[int, np.ndarray]] = [{} for _ in range(config.rollout_steps)]
        first_state, steps, drawn = self._state, [], []
        self._rewards, self._endings = rewards, []
        for time in range(config.rollout_steps):
            choices, values, features, self._state = agent(self._inputs, self._state)
            actions = choices.sample()
            steps.append((*self._inputs[1:], actions, values, features))
            drawn.append((choices, actions))
            truths[time], known[time] = self._truth, self._truth_known

            observations, rewards[time], terminations[time], truncated, info = (
                self._games.envs.step(self._coder.for_env(actions))
            )
            ends[time] = terminations[time] | truncated
            self._truth_known[:] = False
            self._read_truth(info)
            if ended := np.flatnonzero(ends[time]).tolist():
                if cut_short := [game for game in ended if not terminations[time, game]]:
                    last = coder.pack(observations)[cut_short]
                    finals[time] = dict(zip(cut_short, last, strict=True))
                    final_values[time, cut_short] = self._final_values(
                        cut_short, last, actions[0], rewards[time]
                    )
                for game, final in zip(ended, final_infos(info, ended), strict=True):
                    self._endings.append((time, game, self._options[game], final))
                observations = self._begin(ends[time], step)
            coder.pack(observations, into=seen[time + 1])
            self._inputs = self._as_inputs(seen[time + 1], ends[time], actions[0], rewards[time])

        *inputs, actions, values, features = map(torch.cat, zip(*steps, strict=True))
        log_probs = torch.cat([choices.log_prob(chosen) for choices, chosen in drawn])
        all_values = torch.cat([values, agent(self._inputs, self._state).values]).cpu().numpy()
        scaled = rewards * config.reward_scale
        return Rollout(
            Inputs(to_device(seen[:-1], agent.device), *inputs),
            first_state,
            actions,
            log_probs,
            features,
            to_device(truths, agent.device),
            to_device(known, agent.device),
            Outcomes(scaled, terminations, ends, all_values, final_values, finals, seen[-1]),
        )

    def _final_values(
        self, games: list[int], observations: np.ndarray, actions: torch.Tensor, rewards: np.ndarray
    ) -> np.ndarray:
        """What these truncated episodes' last observations are worth, each with its own memory."""
        starts = np.zeros(len(games), bool)
        inputs = self._as_inputs(observations, starts, actions[games], rewards[games])
        state = tuple(part[games] for part in self._state)
        return self._agent(inputs, state).values[0].cpu().numpy()

    def finished_episodes(self, advantages: np.ndarray) -> list[EpisodeResult]:
        """Those that the last rollout ended. Call it once after each, with its advantages."""
        rewards = self._rewards
        gains = np.stack([rewards, np.ones_like(rewards), np.abs(advantages)], axis=-1)
        totals = self._totals + gains.cumsum(axis=0)
        counted = np.zeros_like(self._totals)  # what belongs to episodes that have ended
        results = []
        for time, game, options, info in self._endings:
            total, length, error = (totals[time, game] - counted[game]).tolist()
            results.append(
                EpisodeResult(
                    options, info.get("song_seed"), info, total, int(length), error / length
                )
            )
            counted[game] = totals[time, game]
        self._totals = totals[-1] - counted
        return results

    def state_dict(self) -> dict[str, Any]:
        state: dict[str, Any] = {"rng": json.dumps(self._rng.bit_generator.state)}
        if self._games.ours:
            arrays = {
                "totals": self._totals,
                "truth": self._truth,
                "truth_known": self._truth_known,
            }
            state |= {name: torch.tensor(array) for name, array in arrays.items()}
            state["games"] = {
                key: torch.tensor(array) for key, array in self._games.ours.get_state().items()
            }
            state["options"] = json.dumps(self._options, default=plain)
            state["inputs"] = [part.cpu().clone() for part in self._inputs]
            state["memory"] = [part.cpu().clone() for part in self._state]
        return state

    def load_state_dict(self, state: Mapping[str, Any], step: int) -> None:
        self._rng.bit_generator.state = json.loads(state["rng"])
        if not self._games.ours:
            self._begin_all(step)  # Gymnasium has no way to save another env's episodes
            return
        self._games.ours.set_state({key: tensor.numpy() for key, tensor in state["games"].items()})
        self._totals, self._truth = state["totals"].numpy(), state["truth"].numpy()
        self._truth_known = state["truth_known"].numpy()
        self._options = json.loads(state["options"])
        self._inputs = Inputs(*(part.to(self._agent.device) for part in state["inputs"]))
        self._state = tuple(part.to(self._agent.device) for part in state["memory"])
