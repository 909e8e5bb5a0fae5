"""A run in a duel, on the CPU. It may play while another run trains, and must not disturb it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch

from endless_hero.checks import Flag, UserError, check
from endless_hero.train import plugins
from endless_hero.train.agents import AgentPolicy, AnyAgent, load_weights, make_agent
from endless_hero.train.games import Games
from endless_hero.train.run_folder import RunFolder


class RunPolicy(AgentPolicy):
    """Its memory is saved and restored with the duels that it is playing."""

    def __init__(self, agent: AnyAgent, games: Games, sample: bool, threads: int) -> None:
        super().__init__(agent, games, sample)
        self._rng, self._threads = games.envs.action_space.np_random, threads

    def __call__(self, observations: np.ndarray, starts: np.ndarray) -> np.ndarray:
        """torch's threads and random stream are global, so it puts both back."""
        threads, stream = torch.get_num_threads(), torch.get_rng_state()
        torch.set_num_threads(self._threads)
        torch.default_generator.manual_seed(int(self._rng.integers(2**63)))
        try:
            return super().__call__(observations, starts)
        finally:
            torch.set_num_threads(threads)
            torch.set_rng_state(stream)

    def get_state(self) -> dict[str, np.ndarray]:
        tensors = self._actions, *self._state
        arrays = {str(place): part.numpy().copy() for place, part in enumerate(tensors)}
        return arrays | {"rewards": self._rewards.copy()}

    def set_state(self, state: Mapping[str, np.ndarray]) -> None:
        self._actions, *memory = (
            torch.tensor(state[str(place)]) for place in range(1 + len(self._state))
        )
        self._state, self._rewards = tuple(memory), state["rewards"].copy()


def load_rival(run: RunFolder, games: Games, args: Mapping[str, Any]) -> RunPolicy:
    return plugins.build("opponent", "run", {"run": _load}, run, games, **args)


def _load(run: RunFolder, games: Games, sample: bool = False) -> RunPolicy:
    config, checkpoint = run.config(), run.last_checkpoint()
    if checkpoint is None:
        raise UserError(f"{run.path} has no checkpoint yet")
    with torch.random.fork_rng([]):
        agent = make_agent(config, games)
    load_weights(agent, checkpoint["agent"], games)
    return RunPolicy(agent.eval(), games, check("sample", sample, Flag()), config.threads)
