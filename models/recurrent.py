"""GRU and LSTM cores. Episodes are cut by clearing the state, so nothing is ever padded."""

import itertools

import torch
from einops import rearrange
from torch import Tensor, nn
from torch.nn import functional

from endless_hero.checks import Whole, check
from endless_hero.models.core import State
from endless_hero.models.gru_scan import GruScan, gru_step


def _initialise(rnn: nn.RNNBase, horizon: int) -> None:
    """Orthogonal weights, and gates that begin by holding each unit for 2 to `horizon` steps."""
    horizon = check("horizon", horizon, Whole(2, 10**6))
    keep_bias = torch.empty(rnn.hidden_size).uniform_(1, horizon - 1).log()  # sigmoid gives 1 - 1/T
    for name, parameter in rnn.named_parameters():
        gates = parameter.detach().split(rnn.hidden_size)
        for gate in gates:
            (nn.init.orthogonal_ if name.startswith("weight") else nn.init.zeros_)(gate)
        if name.startswith("bias_ih"):
            gates[1].copy_(keep_bias)  # the GRU's update gate, and the LSTM's forget gate


def _stretches(starts: Tensor) -> list[slice]:
    """Split time wherever any episode starts, so that each stretch is one fused call."""
    cuts = (starts[1:].any(dim=1).nonzero()[:, 0] + 1).tolist() if len(starts) > 1 else []
    return [slice(*pair) for pair in itertools.pairwise([0, *cuts, len(starts)])]


class Gru(nn.Module):
    def __init__(self, width: int, horizon: int = 5) -> None:
        super().__init__()
        self.rnn = nn.GRU(width, width)
        _initialise(self.rnn, horizon)

    def initial_state(self, batch: int) -> State:
        return (torch.zeros(batch, self.rnn.hidden_size),)

    def forward(self, inputs: Tensor, state: State, starts: Tensor) -> tuple[Tensor, State]:
        input_weight, weight, input_bias, bias = self.rnn.all_weights[0]
        inputs = functional.linear(inputs, input_weight, input_bias)
        keeps = (~starts[..., None]).to(inputs.dtype)
        if len(inputs) == 1:
            outputs = gru_step(inputs[0], state[0] * keeps[0], weight, bias)[0][None]
        else:
            outputs = GruScan.apply(inputs, keeps, state[0], weight, bias)
        return outputs, (outputs[-1],)


class Lstm(nn.Module):
    def __init__(self, width: int, horizon: int = 5) -> None:
        super().__init__()
        self.rnn = nn.LSTM(width, width)
        _initialise(self.rnn, horizon)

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
