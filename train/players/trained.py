"""Loading a run's agent, and playing an agent as a `Policy`."""

from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
from gymnasium import spaces

from endless_hero.checks import Flag, check
from endless_hero.models.agent import Inputs, Outputs
from endless_hero.train.algorithms.networks import AnyAgent, load_weights
from endless_hero.train.algorithms.spaces import ActionCoder, ObservationCoder
from endless_hero.train.config.parts import make_learner
from endless_hero.train.folders.own_code import require_unedited
from endless_hero.train.folders.run_folder import RunFolder
from endless_hero.train.games import Games
from endless_hero.train.hardware.devices import choose_device, to_device
from endless_hero.train.hardware.torch_state import OwnTorchState


class AgentPolicy:
    """Takes the likeliest action, or with `sample` draws one as in training."""

    def __init__(self, agent: AnyAgent, games: Games, sample: bool = False) -> None:
        self.network, self._sample = agent, sample
        self._coder = ActionCoder(games.envs.single_action_space)
        self._observation_coder = ObservationCoder(games.envs.single_observation_space)
        self._outputs: Outputs | None = None
        self._forget(games.count)

    def _forget(self, games: int) -> None:
        self.state = self.network.initial_state(games)
        self._actions = to_device(self._coder.blank(games), self.network.device)
        self._rewards = np.zeros(games)

    @torch.no_grad()
    def __call__(self, observations: np.ndarray, starts: np.ndarray) -> np.ndarray:
        given = self._observation_coder.pack(observations), starts, self._actions, self._rewards
        inputs = Inputs(*(to_device(part, self.network.device)[None] for part in given))
        choices, _, _, self.state = self._outputs = self.network(inputs, self.state)
        self._actions = (choices.sample() if self._sample else choices.likeliest())[0]
        return self._coder.for_env(self._actions)

    def observe_actions(self, actions: np.ndarray) -> None:
        self._actions = to_device(self._coder.of_env(actions), self.network.device)

    def observe_rewards(self, rewards: np.ndarray) -> None:
        self._rewards = np.array(rewards)


class RunPolicy(AgentPolicy):
    """A run's last checkpoint. It may play while another run trains, and must not disturb it."""

    def __init__(
        self, run: RunFolder, games: Games, seed: int, sample: bool = False, device: str = "cpu"
    ) -> None:
        config, weights, chosen = run.config(), run.weights, choose_device(device)
        require_unedited(run.record(), run.path)
        self._torch = OwnTorchState(config.threads, chosen)
        with self._torch.in_use():
            agent = make_learner(config).make_network(config, games).to(chosen)
            load_weights(agent, weights, games)
            super().__init__(agent.eval(), games, check("sample", sample, Flag()))
        self._torch.seed(seed)

    def __call__(self, observations: np.ndarray, starts: np.ndarray) -> np.ndarray:
        with self._torch.in_use():
            return super().__call__(observations, starts)


class SeatedRunPolicy(RunPolicy):
    """In a duel, whose state holds this policy's memory and the stream that it draws from."""

    def __init__(self, run: RunFolder, games: Games, seed: int, sample: bool = False) -> None:
        super().__init__(run, games, seed, sample)
        self._rng = games.envs.action_space.np_random

    def __call__(self, observations: np.ndarray, starts: np.ndarray) -> np.ndarray:
        self._torch.seed(int(self._rng.integers(2**63)))
        return super().__call__(observations, starts)

    def get_state(self) -> dict[str, np.ndarray]:
        tensors = self._actions, *self.state
        arrays = {str(place): part.numpy().copy() for place, part in enumerate(tensors)}
        return arrays | {"rewards": self._rewards.copy()}

    def set_state(self, state: Mapping[str, np.ndarray]) -> None:
        self._actions, *memory = (
            torch.tensor(state[str(place)]) for place in range(1 + len(self.state))
        )
        self.state, self._rewards = tuple(memory), state["rewards"].copy()


class FirstReleaseOpponent(SeatedRunPolicy):
    """A run as the opponent in a duel env that 0.1.0 pickled."""

    def __setstate__(self, old: dict[str, Any]) -> None:
        vars(self).update(old)
        if "_agent" in old:  # and not pickled again since
            counts, has_entries = self._coder.counts, bool(old["_coder"]._shape)
            actions = spaces.MultiDiscrete(counts) if has_entries else spaces.Discrete(counts[0])
            self.network, self.state = vars(self).pop("_agent"), old["_state"]
            self._coder, self._outputs = ActionCoder(actions), None
            vars(self)["_observation_coder"] = SimpleNamespace(pack=np.array)  # a duel's is plain
            self._torch = OwnTorchState(old["_threads"], torch.device("cpu"))
