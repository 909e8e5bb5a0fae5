"""The first weights of a gated core."""

import torch
from torch import Tensor, nn

from endless_hero.checks import Whole, check


def keep_biases(units: int, horizon: int) -> Tensor:
    """Biases whose sigmoid is 1 - 1/T, which holds a unit for T steps. T is 2 to `horizon`."""
    return torch.empty(units).uniform_(1, check("horizon", horizon, Whole(2, 10**6)) - 1).log()


def initialise_gates(rnn: nn.RNNBase, horizon: int) -> None:
    """Orthogonal weights, and gates that begin by holding each unit for 2 to `horizon` steps."""
    keep_bias = keep_biases(rnn.hidden_size, horizon)
    for name, parameter in rnn.named_parameters():
        gates = parameter.detach().split(rnn.hidden_size)
        for gate in gates:
            (nn.init.orthogonal_ if name.startswith("weight") else nn.init.zeros_)(gate)
        if name.startswith("bias_ih"):
            gates[1].copy_(keep_bias)  # the GRU's update gate, and the LSTM's forget gate
