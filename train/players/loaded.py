"""A trained agent for the user's own loop, with its memory and its outputs open to view."""

from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
from einops import rearrange
from torch import Tensor

from endless_hero.checks import UserError
from endless_hero.envs.driver import batch_of_one
from endless_hero.models.agent import Outputs
from endless_hero.models.heads import Amounts, Choices
from endless_hero.train.folders.shipped import require_run
from endless_hero.train.games import make_games
from endless_hero.train.players.episodes import Seeds
from endless_hero.train.players.player import Player
from endless_hero.train.players.trained import RunPolicy


class LoadedAgent(RunPolicy):
    """A `Policy` for any number of games. `state`, `logits` and `values` have the games first."""

    def __init__(self, run: str | Path, sample: bool, seed: int, device: str) -> None:
        folder = require_run(run)
        player = Player(folder.path)
        task = player.task()
        # The files that it names need not be there any more.
        games = make_games(task.without("song", "opponents") if task.is_ours else task, 1)
        with closing(games.envs):
            super().__init__(folder, games, Seeds.unseen(seed).policy, sample, device)
        self.name, self.privileged = str(run), player.privileged
        self.env_id = task.env
        self.env_args = {**task.env_args, **(task.options if task.is_ours else {})}
        self.reset_options = {} if task.is_ours else dict(task.options)
        if task.obs_type:
            self.env_args["obs_type"] = task.obs_type
        self._takes_rewards, self._awaits_rewards = folder.config().last_reward, False

    def __call__(self, observations: Any, starts: Any) -> np.ndarray:
        """With one bool for `starts`, it takes a single env's observation and gives its action."""
        if np.ndim(starts) == 0:
            return self(batch_of_one(observations), [starts])[0]
        starts = np.array(starts, bool)
        self._check(observations, starts)
        if len(starts) != len(self._rewards):
            self._forget(len(starts))
        actions = super().__call__(observations, starts)
        self._awaits_rewards = self._takes_rewards
        return actions

    def observe_rewards(self, rewards: Any) -> None:
        """Call this after each step, since the agent may read its last reward."""
        super().observe_rewards(np.asarray(rewards, float).reshape(len(self._rewards)))
        self._awaits_rewards = False

    @property
    def logits(self) -> Tensor:
        """Log-probabilities, as games x entries x choices. A Box's means, or DQN's Q-values."""
        choices, _, features, _ = self._last_outputs()
        if isinstance(choices, Choices):
            return rearrange(choices.log_chances, "choice entry game -> game entry choice")
        return choices.means[0] if isinstance(choices, Amounts) else features[0]

    @property
    def values(self) -> Tensor:
        """The return that it expects in each game."""
        return self._last_outputs().values[0]

    def _last_outputs(self) -> Outputs:
        if self._outputs is None:
            raise AttributeError("an agent has logits and values only once it has been called")
        return self._outputs

    def _check(self, observations: Any, starts: np.ndarray) -> None:
        """Each of these mistakes would otherwise only make it play badly."""
        if starts.ndim != 1:
            raise UserError(f"starts must hold a bool for each game, not shape {starts.shape}")
        for part in self._observation_coder.parts:
            given = np.asarray(part.of(observations))
            rounded = given.dtype.kind == "f" and part.space.dtype.kind != "f"
            if given.shape != (len(starts), *part.space.shape) or rounded:
                raise UserError(
                    f"{self.name} takes an {part.name} from {part.space} for each of "
                    f"{len(starts)} starts, not {given.dtype} of shape {given.shape}; "
                    "gym.make(agent.env_id, **agent.env_args) makes the env that it knows"
                )
        if self._outputs is None or starts.all():
            return
        if len(starts) != len(self._rewards):
            raise UserError(
                f"{self.name} is in the middle of {len(self._rewards)} games, not {len(starts)}: "
                "start them all afresh, or load an agent for each env"
            )
        if self._awaits_rewards:
            raise UserError(
                f"{self.name} reads its last reward: call observe_rewards after each step"
            )
