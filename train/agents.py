"""Fitting an agent to an env's spaces, and playing a trained one as a `Policy`."""

import math
from typing import Any

import numpy as np
import torch
from gymnasium import spaces

from endless_hero.checks import Flag, UserError, check
from endless_hero.models import CORES
from endless_hero.models.agent import Agent, Inputs
from endless_hero.models.encoders import (
    Encoder,
    PaperEncoder,
    PictureEncoder,
    SymbolEncoder,
    VectorEncoder,
)
from endless_hero.models.q_network import QNetwork
from endless_hero.train import plugins
from endless_hero.train.algorithms import Q_LEARNERS, DqnArgs
from endless_hero.train.config import TrainConfig
from endless_hero.train.games import Games
from endless_hero.train.run_folder import RunFolder

AnyAgent = Agent | QNetwork
MAX_Q_OUTPUTS = 4_096


def choose_device(name: str, local_rank: int = 0) -> torch.device:
    if name.lower() == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    try:
        device = torch.device(name.lower())
        if device.type == "cuda" and device.index is None:
            device = torch.device("cuda", local_rank)
        torch.zeros(1, device=device).item()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise UserError(f"cannot use the device {name!r}: {str(error).splitlines()[0]}") from None
    return device


def make_encoder(space: spaces.Space[Any], width: int, kind: str = "patches") -> Encoder:
    if isinstance(space, spaces.Discrete):
        return SymbolEncoder(int(space.start), int(space.n), width)
    if not isinstance(space, spaces.Box):
        raise UserError(f"observations must be Box or Discrete, not {space}")
    is_bytes = space.dtype == np.uint8
    if is_bytes and len(space.shape) == 3 and space.shape[2] <= 4 and min(space.shape[:2]) >= 24:
        encoder = PaperEncoder if kind == "paper" else PictureEncoder
        return encoder(space.shape[0], space.shape[1], space.shape[2], width)
    return VectorEncoder(
        math.prod(space.shape), width, 1 / max(1, int(space.high.max())) if is_bytes else 1
    )


class ActionCoder:
    """An agent picks a choice, from 0, for each entry. This turns those into the env's actions."""

    def __init__(self, space: spaces.Space[Any]) -> None:
        self._first: Any = getattr(space, "start", 0)
        self._shape, self._dtype = space.shape or (), space.dtype
        if isinstance(space, spaces.Discrete):
            self.counts = [int(space.n)]
        elif isinstance(space, spaces.MultiDiscrete):
            self.counts = space.nvec.ravel().tolist()
        elif isinstance(space, spaces.MultiBinary):
            self.counts = [2] * math.prod(self._shape)
        else:
            raise UserError(f"actions must be Discrete, MultiDiscrete or MultiBinary, not {space}")

    def for_env(self, choices: torch.Tensor) -> np.ndarray:
        return (choices.cpu().numpy().reshape(-1, *self._shape) + self._first).astype(self._dtype)


def truth_size(config: TrainConfig, games: Games) -> int:
    if not config.ground_truth_weight:
        return 0
    if games.ground_truth_space is None:
        raise UserError(
            f"ground_truth_weight needs a ground_truth_space, and {config.env} has none"
        )
    return math.prod(games.ground_truth_space.shape)


def make_agent(config: TrainConfig, games: Games) -> AnyAgent:
    return (_make_q_network if config.algo in Q_LEARNERS else _make_actor_critic)(config, games)


def _make_q_network(config: TrainConfig, games: Games) -> QNetwork:
    args, counts = DqnArgs(**config.algo_args), ActionCoder(games.envs.single_action_space).counts
    if math.prod(counts) > MAX_Q_OUTPUTS:
        raise UserError(
            f"{config.algo} needs an output for each of {math.prod(counts):,} actions; "
            f"the limit is {MAX_Q_OUTPUTS:,}"
        )
    atoms = torch.linspace(args.lowest_return, args.highest_return, args.atoms)
    return QNetwork(
        make_encoder(games.envs.single_observation_space, config.width, config.encoder),
        config.width,
        counts,
        layers=args.layers,
        dueling=args.dueling,
        noisy=args.noisy,
        atoms=atoms if args.distributional else None,
    )


def _make_actor_critic(config: TrainConfig, games: Games) -> Agent:
    core = plugins.build("model", config.model, CORES, config.width, **config.model_args)
    if not isinstance(core, torch.nn.Module) or not hasattr(core, "initial_state"):
        raise UserError(
            f"the model {config.model} must be a torch.nn.Module with initial_state(batch)"
        )
    return Agent(
        make_encoder(games.envs.single_observation_space, config.width, config.encoder),
        core,  # type: ignore[arg-type]
        config.width,
        ActionCoder(games.envs.single_action_space).counts,
        action_bias=config.action_bias,
        last_action=config.last_action,
        last_reward=config.last_reward,
        truth_size=truth_size(config, games),
        reconstruct=config.reconstruction_weight > 0,
    )


def load_weights(agent: AnyAgent, weights: dict[str, torch.Tensor], games: Games) -> None:
    try:
        agent.load_state_dict(weights)
    except RuntimeError:
        raise UserError(
            f"the checkpoint was trained on other spaces than {games.envs.single_observation_space}"
            f" and {games.envs.single_action_space}, or its core has changed since"
        ) from None


def to_device(values: Any, device: torch.device) -> torch.Tensor:
    """Frames stay uint8 on the way; only doubles are narrowed, as not every device has them."""
    tensor = torch.as_tensor(values)
    return (tensor.float() if tensor.dtype == torch.float64 else tensor).to(device)


class AgentPolicy:
    """Takes the likeliest action, or with `sample` draws one as in training."""

    def __init__(self, agent: AnyAgent, games: Games, sample: bool = False) -> None:
        self._agent, self._sample = agent, sample
        self._coder = ActionCoder(games.envs.single_action_space)
        self._state = agent.initial_state(games.count)
        self._actions = torch.zeros(
            games.count, len(self._coder.counts), dtype=torch.long, device=agent.device
        )
        self._rewards = np.zeros(games.count)

    @torch.no_grad()
    def __call__(self, observations: np.ndarray, starts: np.ndarray) -> np.ndarray:
        given = observations, starts, self._actions, self._rewards
        inputs = Inputs(*(to_device(part, self._agent.device)[None] for part in given))
        choices, _, _, self._state = self._agent(inputs, self._state)
        self._actions = (choices.sample() if self._sample else choices.likeliest())[0]
        return self._coder.for_env(self._actions)

    def observe_rewards(self, rewards: np.ndarray) -> None:
        self._rewards = rewards


def load_policy(
    run: RunFolder, games: Games, seed: int, sample: bool = False, device: str = "cpu"
) -> AgentPolicy:
    """A run's last checkpoint, ready to play these games."""
    config, checkpoint = run.config(), run.last_checkpoint()
    if checkpoint is None:
        raise UserError(f"{run.path} has no checkpoint yet")
    torch.set_num_threads(config.threads)
    agent = make_agent(config, games).to(choose_device(device))
    load_weights(agent, checkpoint["agent"], games)
    torch.manual_seed(seed)
    return AgentPolicy(agent.eval(), games, check("sample", sample, Flag()))
