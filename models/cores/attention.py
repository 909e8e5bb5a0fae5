"""Attention of each step to a sliding window, with relative positions:

    score[t, lag] = q[t] . k[t - lag] + q[t] . lag_keys[lag] + lag_bias[lag] + mask[t, lag]
    output[t] = sum over lags of softmax(score[t])[lag] v[t - lag]

Lags run from the oldest to 0. Keys and values hold the window, and then the steps that ask.
"""

from typing import Any

import torch
from einops import rearrange
from torch import Tensor


def attend(
    queries: Tensor, keys: Tensor, values: Tensor, lag_keys: Tensor, lag_bias: Tensor, mask: Tensor
) -> Tensor:
    if queries.shape[2] == 1:  # keys and lags are then the same, and the window is not copied
        by_lag = torch.baddbmm(lag_bias, queries.squeeze(2).transpose(0, 1), lag_keys)
        scores = (queries @ keys.mT).add_(by_lag.transpose(0, 1).add_(mask).unsqueeze(2))
        return (scores.softmax(dim=-1) @ values).view(1, len(queries), -1)
    attended = _Segment.apply(queries.contiguous(), keys, values, lag_keys, lag_bias, mask)
    return rearrange(attended, "b h t d -> t b (h d)")


def _band(by_key: Tensor) -> Tensor:
    """A view by step and lag of a table by step and key. With a window of 2:

    a b c . .      a b c
    . d e f .  ->  d e f
    . . g h i      g h i
    """
    steps, keys = by_key.shape[-2:]
    return by_key.flatten(-2).unfold(-1, keys - steps + 1, keys + 1)


def _by_key(band: Tensor) -> Tensor:
    steps, lags = band.shape[-2:]
    by_key = band.new_zeros(*band.shape[:-1], lags + steps - 1)
    _band(by_key).copy_(band)
    return by_key


class _Segment(torch.autograd.Function):
    """The gradient is written out, as autograd would make many more tables of scores."""

    @staticmethod
    def forward(ctx: Any, *inputs: Tensor) -> Tensor:
        queries, keys, values, lag_keys, lag_bias, mask = inputs
        scores = (queries @ lag_keys).add_(lag_bias).add_(mask[:, None])
        weights = scores.add_(_band(queries @ keys.mT)).softmax(dim=-1)
        weights_by_key = _by_key(weights)
        ctx.save_for_backward(queries, keys, values, lag_keys, weights, weights_by_key)
        return weights_by_key @ values

    @staticmethod
    def backward(ctx: Any, *output_grads: Tensor) -> tuple[Tensor | None, ...]:
        queries, keys, values, lag_keys, weights, weights_by_key = ctx.saved_tensors
        grads = output_grads[0].contiguous()
        by_score = _band(grads @ values.mT) * weights
        by_score.addcmul_(weights, by_score.sum(dim=-1, keepdim=True), value=-1)
        by_key = _by_key(by_score)
        return (
            (by_key @ keys).add_(by_score @ lag_keys.mT),
            by_key.mT @ queries,
            weights_by_key.mT @ grads,
            (queries.mT @ by_score).sum(dim=0),
            by_score.sum(dim=0).sum(dim=1, keepdim=True),
            None,
        )
