"""GRU and LSTM cores. Episodes are cut by clearing the state, so nothing is ever padded."""

import itertools

import torch
from einops import rearrange
from torch import Tensor, nn

from endless_hero.models.core import State


def _initialise(rnn: nn.RNNBase, keep_gate: int) -> None:
    """Orthogonal weights for each gate, and a bias toward keeping what is held."""
    for name, parameter in rnn.named_parameters():
        for index, gate in enumerate(parameter.detach().split(rnn.hidden_size)):
            if name.startswith("weight"):
                nn.init.orthogonal_(gate)
            else:
                gate.fill_(float(index == keep_gate and name.startswith("bias_ih")))


def _stretches(starts: Tensor) -> list[slice]:
    """Split time wherever any episode starts, so that each stretch is one fused call."""
    cuts = (starts[1:].any(dim=1).nonzero()[:, 0] + 1).tolist() if len(starts) > 1 else []
    return [slice(*pair) for pair in itertools.pairwise([0, *cuts, len(starts)])]


class Gru(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.rnn = nn.GRU(width, width)
        _initialise(self.rnn, keep_gate=1)

    def initial_state(self, batch: int) -> State:
        return (torch.zeros(batch, self.rnn.hidden_size),)

    def forward(self, inputs: Tensor, state: State, starts: Tensor) -> tuple[Tensor, State]:
        hidden = rearrange(state[0], "b w -> 1 b w")
        outputs = []
        for stretch in _stretches(starts):
            output, hidden = self.rnn(inputs[stretch], hidden * ~starts[stretch.start, :, None])
            outputs.append(output)
        return torch.cat(outputs), (hidden[0],)


class Lstm(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.rnn = nn.LSTM(width, width)
        _initialise(self.rnn, keep_gate=1)

    def initial_state(self, batch: int) -> State:
        return torch.zeros(batch, self.rnn.hidden_size), torch.zeros(batch, self.rnn.hidden_size)

    def forward(self, inputs: Tensor, state: State, starts: Tensor) -> tuple[Tensor, State]:
        hidden, cell = (rearrange(part, "b w -> 1 b w") for part in state)
        outputs = []
        for stretch in _stretches(starts):
            keep = ~starts[stretch.start, :, None]
            output, (hidden, cell) = self.rnn(inputs[stretch], (hidden * keep, cell * keep))
            outputs.append(output)
        return torch.cat(outputs), (hidden[0], cell[0])
