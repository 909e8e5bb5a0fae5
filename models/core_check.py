"""Finding the faults with which a core would train in silence and give false results."""

import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from endless_hero.checks import UserError, Whole, check
from endless_hero.models.core_probe import CoreProbe, Play

GAMES = 6
SHORT, LONGEST = 24, 300  # steps
CUT = 12  # where a short play is cut into two segments
# Where an episode begins in each game: within the first segment, on its last step, on the first
# step of the second, and within that.
BEGINNINGS = torch.tensor([1, CUT - 3, CUT - 1, CUT, CUT + 1, CUT + 5])
WAYS = SHORT, CUT, 1  # steps a call
# Shares of the largest output. Two ways of computing one thing may differ more than one way may.
LEAST_LEAK, LEAST_DISAGREEMENT = 1e-8, 1e-6


def check_core(core_class: Callable[..., Any], /, width: int = 64, **args: Any) -> None:
    """Raise a `ValueError` that names the cause if `core_class(width, **args)` is no sound core.

    It builds its own core, on the CPU, and leaves all random streams as they were.
    """
    if not callable(core_class):
        raise UserError(f"give a core's class, such as CORES['gru'], not {core_class!r}")
    check("width", width, Whole(1, 2**16))
    with _own_random_streams(), torch.inference_mode(False), torch.no_grad():
        try:
            trial = _prepare(core_class(width, **args), width, torch.float64)
        except UserError:  # it may just be unable to compute in doubles
            trial = _prepare(core_class(width, **args), width, torch.float32)
        for rule in _RULES:
            rule(trial)


@contextmanager
def _own_random_streams() -> Iterator[None]:
    pythons, numpys = random.getstate(), np.random.get_state()
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(0)
        try:
            yield
        finally:
            random.setstate(pythons)
            np.random.set_state(numpys)


class _Trial(NamedTuple):
    probe: CoreProbe
    long: Play
    largest: float
    rounding: float

    def require_same(self, one: Tensor, other: Tensor, least: float, fault: str) -> None:
        gap = (one - other).abs().max().item()
        if not gap <= max(least * self.largest, 100 * self.rounding):
            raise UserError(
                f"the core {fault} (by {gap:.1g}, in outputs of up to {self.largest:.2g})"
            )

    def require_no_effect(self, one: Play, other: Play, where: Tensor, fault: str) -> None:
        for steps in WAYS:
            outputs = (self.probe.outputs(play, steps)[where] for play in (one, other))
            self.require_same(next(outputs), next(outputs), LEAST_LEAK, fault)

    def short_play(self) -> Play:
        """An episode begins at each of BEGINNINGS, and lasts to the end."""
        play = self.probe.random_play(SHORT, GAMES, start_share=0.1)
        time = torch.arange(SHORT)[:, None]
        return Play(play.inputs, torch.where(time < BEGINNINGS, play.starts, time == BEGINNINGS))

    def changed(self, play: Play, where: Tensor) -> Play:
        other = self.probe.random_play(len(where), GAMES, start_share=0.2)
        inputs = torch.where(where[..., None], 2 * other.inputs + 1, play.inputs)
        return Play(inputs, torch.where(where, other.starts, play.starts))


def _prepare(core: Any, width: int, dtype: torch.dtype) -> _Trial:
    if not isinstance(core, nn.Module) or not hasattr(core, "initial_state"):
        raise UserError("the core must be a torch.nn.Module with initial_state(batch)")
    probe = CoreProbe(core.double() if dtype == torch.float64 else core, width, dtype)
    # A window shows in the state's shape, and the long play should go well past it.
    sizes = [size for part in probe.initial_state(GAMES) for size in part.shape]
    long = probe.random_play(
        min(max([SHORT, *sizes]) + 2 * SHORT, LONGEST), GAMES, start_share=0.05
    )
    long.starts[1:, 0] = False
    if not probe.outputs(long).isfinite().all():
        raise UserError("the core gives NaN or infinity")
    _shake_weights(probe, long)
    # So small a nudge moves the outputs in a straight line. What bends is rounding.
    nudge = 1e-6 * torch.randn_like(long.inputs)
    less, same, more = (
        probe.outputs(Play(long.inputs + sign * nudge, long.starts)) for sign in (-1, 0, 1)
    )
    again = probe.outputs(long)
    trial = _Trial(probe, long, same.abs().max().item(), 0.0)
    trial.require_same(
        same,
        again,
        LEAST_DISAGREEMENT,
        "acts differently each time, and so step by step: it draws random numbers, as dropout "
        "does, or keeps memory outside its state",
    )
    bends = (less + more - 2 * same).abs().flatten()
    return trial._replace(rounding=bends.kthvalue(len(bends) * 9 // 10).values.item())


def _shake_weights(probe: CoreProbe, play: Play) -> None:
    """A weight that begins at 0 would hide all behind it. Shake as hard as the core can bear."""
    weights = [(own, own.clone()) for own in probe.core.parameters() if own.requires_grad]
    limit = 100 * (1 + probe.outputs(play).abs().max())
    for spread in 0.1, 0.001, 0.0:
        for weight, first in weights:
            inputs = weight.shape[-1] if weight.ndim > 1 else 1
            weight.copy_(first + spread * torch.randn_like(first) / inputs**0.5)
        if probe.outputs(play).abs().max() <= limit:
            return


def _games_are_apart(trial: _Trial) -> None:
    play, games = trial.short_play(), torch.arange(GAMES).expand(SHORT, -1)
    for kept in games % 2 == 0, games % 2 == 1:
        trial.require_no_effect(
            play,
            trial.changed(play, ~kept),
            kept,
            "leaks across the games of a batch, as batch norm does: other games change an output",
        )


def _future_is_unseen(trial: _Trial) -> None:
    for play in trial.short_play(), trial.long:
        steps, outputs = len(play.starts), trial.probe.outputs(play)
        # Each game's future begins at another step. In a short play, every step has a turn.
        for firsts in (steps - 1 - torch.arange(SHORT) * (steps - 2) // (SHORT - 1)).split(GAMES):
            past = torch.arange(steps)[:, None] < firsts
            trial.require_same(
                outputs[past],
                trial.probe.outputs(trial.changed(play, ~past))[past],
                LEAST_LEAK,
                "sees the future: later steps change an earlier output",
            )


def _episodes_are_apart(trial: _Trial) -> None:
    play, kept = trial.short_play(), torch.arange(SHORT)[:, None] >= BEGINNINGS
    trial.require_no_effect(
        play,
        trial.changed(play, ~kept),
        kept,
        "leaks across episodes: steps before a start change an output after it",
    )


def _steps_agree_with_the_whole(trial: _Trial) -> None:
    probe, play = trial.probe, trial.long
    whole = probe.outputs(play)
    for steps, way in (1, "step by step"), (7, "in segments, or step by step,"):
        fault = f"acts differently {way} than on a whole sequence"
        trial.require_same(whole, probe.outputs(play, steps), LEAST_DISAGREEMENT, fault)
    probe.core.eval()
    evaluated = probe.outputs(Play(play.inputs[:SHORT], play.starts[:SHORT]), 1)
    probe.core.train()
    fault = "acts differently step by step after eval() than in training"
    trial.require_same(whole[:SHORT], evaluated, LEAST_DISAGREEMENT, fault)


def _an_episode_plays_the_same_alone(trial: _Trial) -> None:
    """This finds what no input changes, such as a count of steps that is never cleared."""
    probe, play = trial.probe, trial.short_play()
    outputs = probe.outputs(play)
    for game, first in (1, int(BEGINNINGS[1])), (GAMES - 1, int(BEGINNINGS[-1])):
        alone = Play(*(part[:, [game]] for part in play))
        fault = "leaks across the games of a batch: a game's place in it changes an output"
        trial.require_same(outputs[:, [game]], probe.outputs(alone), LEAST_DISAGREEMENT, fault)
        fresh = probe.outputs(Play(*(part[first:] for part in alone)))
        fault = "leaks across episodes: a later episode does not begin as the first does"
        trial.require_same(outputs[first:, [game]], fresh, LEAST_DISAGREEMENT, fault)


def _state_is_bounded(trial: _Trial) -> None:
    _, state = trial.probe.call(trial.long, trial.probe.initial_state(GAMES))
    _, later = trial.probe.call(trial.long, state)
    if [part.shape for part in state] != [part.shape for part in later]:
        raise UserError("the core's state keeps changing its shape, and must not grow with time")


def _gradients_reach_back(trial: _Trial) -> None:
    """Steps that the last output has no gradient for must be steps that it does not depend on."""
    play = trial.probe.random_play(CUT, GAMES, start_share=0)
    reached = trial.probe.input_gradients(play).flatten(1).any(dim=1)
    if not reached[:-2].any():
        earlier = (reached.cumsum(dim=0) == 0)[:, None, None]
        other = Play(torch.where(earlier, 1 - play.inputs, play.inputs), play.starts)
        trial.require_same(
            trial.probe.outputs(play)[-1],
            trial.probe.outputs(other)[-1],
            LEAST_DISAGREEMENT,
            "detaches its state: earlier steps change an output, but no gradient reaches them",
        )


_RULES = (
    _games_are_apart,
    _future_is_unseen,
    _episodes_are_apart,
    _steps_agree_with_the_whole,
    _an_episode_plays_the_same_alone,
    _state_is_bounded,
    _gradients_reach_back,
)
