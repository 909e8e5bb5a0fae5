"""Refusing a run that cannot fit in memory, before any of it is allocated."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

import torch
from torch import Tensor

from endless_hero.checks import UserError
from endless_hero.models.agent import Inputs
from endless_hero.train.algorithms.learner import Learner
from endless_hero.train.algorithms.networks import AnyAgent
from endless_hero.train.algorithms.spaces import ActionCoder, ObservationCoder
from endless_hero.train.games import Games
from endless_hero.train.settings import TrainConfig

MAX_ROLLOUT_BYTES = 2**33
COPIES_OF_WEIGHTS = 4  # with their gradients and Adam's two moments
COPIES_OF_STATE = 3  # at the rollout's start, and before and after a step
LONGEST_TRIAL = 256  # steps; longer segments are reckoned in proportion
# Measuring on the meta device costs over a second in imports, so small runs are not measured.
_SMALL = 2**26
_ASSUMED_MEMORY = 2**36  # where the system does not say


def refuse_oversized(
    config: TrainConfig, learner: Learner, games: Games, device: torch.device
) -> None:
    coder = ObservationCoder(games.envs.single_observation_space)
    size = config.rollout_steps * config.num_envs * coder.bytes_each
    if size > MAX_ROLLOUT_BYTES:
        raise UserError(
            f"num_envs x rollout_steps observations take {size / 2**30:.0f} GiB; "
            f"the limit is {MAX_ROLLOUT_BYTES // 2**30} GiB"
        )
    if _is_small(config, learner, coder):
        return
    limit, needs = memory_of(device), {}
    for what, size in _needs(config, learner, games):
        needs[what] = size
        if sum(needs.values()) > limit:
            largest = max(needs, key=needs.__getitem__)
            raise UserError(
                f"the run needs at least {sum(needs.values()) / 2**30:,.0f} GiB, and {device} has "
                f"{limit / 2**30:,.0f} GiB. Most is for {largest}"
            )


def memory_of(device: torch.device) -> int:
    if device.type == "cuda":
        return torch.cuda.get_device_properties(device).total_memory
    with suppress(AttributeError, ValueError):
        return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return _ASSUMED_MEMORY


def _is_small(config: TrainConfig, learner: Learner, coder: ObservationCoder) -> bool:
    steps, games = learner.batch_shape(config)
    counts = [own for own in config.model_args.values() if isinstance(own, int)]
    counts += [steps, config.algo_args.get("layers", 1), config.algo_args.get("atoms", 1)]
    rows = config.width + config.num_envs + steps * games
    return config.width * max(rows * max(counts), coder.bytes_each) < _SMALL


def _needs(config: TrainConfig, learner: Learner, games: Games) -> Iterator[tuple[str, int]]:
    """Bytes, measured on the meta device, whose tensors have shapes and no contents.

    A user's core may need contents. What was measured until then still counts.
    """
    with suppress(Exception):
        with torch.device("meta"):
            network = learner.make_network(config, games)
            state = network.initial_state(config.num_envs)
        weights = COPIES_OF_WEIGHTS * _bytes(network.parameters())
        yield "the weights: lower width, or the model's arguments", weights
        states = COPIES_OF_STATE * _bytes(state)
        yield "the core's state: lower num_envs, width, or the model's arguments", states
        steps, count = learner.batch_shape(config)
        tried = min(steps, LONGEST_TRIAL)
        activations = _kept_for_gradients(_trial(network, games, tried, count)) * steps // tried
        yield "one batch's activations: use smaller batches, or lower width", activations


def _trial(network: AnyAgent, games: Games, steps: int, count: int) -> Callable[[], object]:
    coder = ObservationCoder(games.envs.single_observation_space)
    actions = torch.from_numpy(ActionCoder(games.envs.single_action_space).blank(1)).to("meta")

    def run() -> object:
        with torch.device("meta"):
            inputs = Inputs(
                torch.zeros(steps, count, *coder.shape, dtype=getattr(torch, coder.dtype.name)),
                torch.zeros(steps, count, dtype=torch.bool),
                actions.expand(steps, count, -1),
                torch.zeros(steps, count),
            )
            return network(inputs, network.initial_state(count))

    return run


def _kept_for_gradients(run: Callable[[], object]) -> int:
    kept: list[Tensor] = []
    with torch.autograd.graph.saved_tensors_hooks(kept.append, lambda _: torch.empty(0)):
        run()
    return _bytes(kept)


def _bytes(tensors: Iterable[Tensor]) -> int:
    """Views of one storage count once."""
    storages = [tensor.untyped_storage() for tensor in tensors]
    return sum({id(storage): storage.nbytes() for storage in storages}.values())
