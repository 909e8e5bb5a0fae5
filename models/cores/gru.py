"""A GRU core. Episodes are cut by clearing the state, so nothing is ever padded."""

import torch
from torch import Tensor, nn

from endless_hero.models.core import State
from endless_hero.models.cores.gates import initialise_gates
from endless_hero.models.native.cells import gru_gradient, gru_step
from endless_hero.models.native.compiled import suits_kernels
from endless_hero.models.native.gated_scan import Step, gated_scan, gated_step


class Gru(nn.Module):
    """One GRU layer. Its units begin by holding their values for 2 to `horizon` steps."""

    def __init__(self, width: int, horizon: int = 5) -> None:
        super().__init__()
        self.rnn = nn.GRU(width, width)
        initialise_gates(self.rnn, horizon)

    def initial_state(self, batch: int) -> State:
        return (torch.zeros(batch, self.rnn.hidden_size),)

    def fixed_step(self) -> Step:
        return gated_step(gru_step, self.rnn)

    def forward(self, inputs: Tensor, state: State, starts: Tensor) -> tuple[Tensor, State]:
        if suits_kernels(inputs, *state):
            return gated_scan((gru_step, gru_gradient), self.rnn, inputs, state, starts)
        (hidden,), steps = state, []
        for step, keeps in zip(inputs, ~starts[..., None], strict=True):
            hidden = torch.gru_cell(step, hidden * keeps, *self.rnn.all_weights[0])
            steps.append(hidden)
        return torch.stack(steps), (hidden,)
