"""Building the objects that a config names, and a trainer from them."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

import torch

from endless_hero.train.algorithms.footprint import refuse_oversized
from endless_hero.train.config.parts import make_learner
from endless_hero.train.games import make_games
from endless_hero.train.hardware.devices import choose_device
from endless_hero.train.hardware.ranks import Ranks
from endless_hero.train.hardware.torch_state import OwnTorchState, denormals_kept, seed_torch
from endless_hero.train.runs.interim import InterimEvaluation
from endless_hero.train.runs.scheduling import make_scheduler
from endless_hero.train.runs.trainer import Trainer
from endless_hero.train.runs.warm_start import WarmStart
from endless_hero.train.seeds import Purpose, derive_seed
from endless_hero.train.settings import TrainConfig


def make_trainer(config: TrainConfig, ranks: Ranks, warm: WarmStart | None = None) -> Trainer:
    device = choose_device(config.device, ranks.local_rank)
    games = make_games(config.training_task, config.num_envs)
    scheduler, learner = make_scheduler(config, games), make_learner(config)
    refuse_oversized(config, learner, games, device)
    seed_torch(derive_seed(config.seed, Purpose.WEIGHTS), device)
    agent = learner.make_network(config, games).to(device)
    if warm:
        warm.load_into(agent, config)
    trainer = Trainer(config, games, agent, learner, scheduler, ranks=ranks)
    trainer.callbacks.append(InterimEvaluation(trainer))
    return trainer


@contextmanager
def open_trainer(
    config: TrainConfig, ranks: Ranks, warm: WarmStart | None = None
) -> Iterator[Trainer]:
    """With the run's threads and random streams. The caller's are put back afterwards."""
    device = choose_device(config.device, ranks.local_rank)
    with (
        OwnTorchState(config.threads, device).in_use(),
        torch.cuda.device(device if device.type == "cuda" else -1),
        denormals_kept(),
        torch.enable_grad(),
    ):
        trainer = make_trainer(config, ranks, warm)
        with closing(trainer.games.envs):
            yield trainer
