import random

import numpy as np
import pytest
import torch
from torch import nn
from toys import RunningSum, Witness

from endless_hero.models import check_core


class Flawed(nn.Module):
    """A decaying sum behind an output layer that begins at 0, with one fault of a given size."""

    def __init__(self, width, fault=None, size=1.0, floats=False):
        super().__init__()
        self.width, self.fault, self.size, self.floats = width, fault, size, floats
        self.out = nn.Linear(width, width)
        self.extra = {"batch norm": nn.BatchNorm1d(width), "dropout": nn.Dropout()}.get(fault)
        self.hidden_sum = 0
        for weight in self.out.parameters():
            nn.init.zeros_(weight)

    def initial_state(self, batch):
        return torch.zeros(batch, self.width), torch.zeros(batch, 1)

    def forward(self, inputs, state, starts):
        def flaw(fault, value):
            return self.size * value() if fault == self.fault else 0

        (total, count), totals = state, []
        if self.floats:
            inputs, total, count = inputs.float(), total.float(), count.float()
        if self.extra is not None:
            inputs = self.extra(inputs.flatten(0, 1)).view_as(inputs)
        if self.fault == "any start clears all":
            starts = starts.any(dim=1, keepdim=True).expand_as(starts)
        uncleared = total + inputs.sum(dim=0)
        for time, (step, start) in enumerate(zip(inputs, starts[..., None], strict=True)):
            leaks = {"start": True, "first step": time == 0, "later steps": time > 0}
            total = 0.9 * total * torch.where(start, self.size * leaks.get(self.fault, 0), 1) + step
            count = count * (~start | (self.fault == "count")) + 1
            totals.append(total + count.sin() + (self.fault == "place in segment") * time)
            if self.fault == "past a window" and len(inputs) == 1:
                totals[-1] += count > 50
        totals = (
            torch.stack(totals)
            + flaw("next step", lambda: torch.cat([inputs[1:], inputs[-1:]]))
            + flaw("next start", lambda: torch.cat([starts[1:], starts[-1:]])[..., None])
            + flaw("neighbour", lambda: inputs.roll(1, dims=1))
            + flaw("neighbour when acting", lambda: inputs.roll(1, dims=1) * (len(inputs) == 1))
            + flaw("place in batch", lambda: torch.arange(inputs.shape[1])[:, None])
            + flaw("evaluation", lambda: not self.training)
            + flaw("hidden memory", lambda: self.hidden_sum)
        )
        self.hidden_sum += 1
        total = total + flaw("returned state", lambda: uncleared * starts.any(dim=0)[:, None])
        total = total + flaw("neighbour's state", lambda: total.roll(1, dims=0))
        total = total + flaw("state's scale", lambda: total)
        if self.fault == "in place" or (self.fault == "in place when acting" and len(inputs) == 1):
            total = state[0].copy_(total)
        if self.fault == "inputs in place":
            inputs.relu_()
        return self.out(totals), (total, count)


LEAKS = {
    "next step": "sees the future",
    "next start": "sees the future",
    "start": "across episodes",
    "first step": "across episodes",
    "later steps": "across episodes",
    "returned state": "across episodes",
    "neighbour": "across the games",
    "neighbour when acting": "across the games",
    "neighbour's state": "across the games",
}
FAULTS = {
    "count": "across episodes",
    "batch norm": "across the games",
    "any start clears all": "across the games",
    "place in batch": "across the games",
    "in place": "its state in place",
    "in place when acting": "its state in place",
    "inputs in place": "its inputs or starts in place",
    "place in segment": "step by step",
    "past a window": "step by step",
    "state's scale": "step by step",
    "evaluation": "after eval",
    "dropout": "random numbers",
    "hidden memory": "outside its state",
}


@pytest.mark.parametrize(("fault", "cause"), (LEAKS | FAULTS).items())
def test_a_fault_is_named_even_if_it_is_small_and_behind_a_layer_of_zeros(fault, cause):
    with pytest.raises(ValueError, match=cause):
        check_core(Flawed, width=8, fault=fault, size=1e-5 if fault in LEAKS else 0.01)


@pytest.mark.parametrize("where", ["before the step", "after the output", "inputs"])
def test_a_core_that_detaches_its_state_on_every_step_is_named(where):
    class Detaching(RunningSum):
        def forward(self, inputs, state, starts):
            outputs = []
            for step, start in zip(inputs.split(1), starts.split(1), strict=True):
                before = state if where == "after the output" else (state[0].detach(),)
                step = step.detach() if where == "inputs" else step
                output, (total,) = super().forward(step, before, start)
                outputs.append(output)
                state = (total.detach() if where == "after the output" else total,)
            return torch.cat(outputs), state

    with torch.inference_mode(), pytest.raises(ValueError, match="detaches its state"):
        check_core(Detaching, width=8)


def test_a_core_may_detach_the_state_that_it_returns():
    class Truncating(RunningSum):
        def forward(self, inputs, state, starts):
            outputs, (total,) = super().forward(inputs, state, starts)
            return outputs, (total.detach(),)

    assert check_core(Truncating, width=8) is None


def test_a_core_that_cannot_compute_in_doubles_is_still_checked():
    check_core(Flawed, width=8, floats=True)
    with pytest.raises(ValueError, match="across episodes"):
        check_core(Flawed, width=8, floats=True, fault="start", size=0.01)


class Differences(RunningSum):
    """Sound, but it subtracts running sums in floats, so earlier episodes change its rounding."""

    def forward(self, inputs, state, starts):
        sums = torch.cat([state[0][None], inputs]).float().cumsum(dim=0)
        began = (starts * torch.arange(1, len(sums))[:, None]).cummax(dim=0).values
        before = torch.cat([0 * sums[:1], sums]).gather(0, began[..., None].expand_as(inputs))
        outputs = (sums[1:] - before).to(inputs.dtype)
        return outputs, (outputs[-1],)


def test_sound_cores_pass_whatever_their_rounding_and_with_no_state(tmp_path):
    assert check_core(Flawed, width=8) is check_core(Differences) is None
    assert check_core(Witness, width=1, folder=tmp_path) is None


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda outputs, total: outputs, r"must return \(outputs, state\)"),
        (lambda outputs, total: (outputs[..., :2], (total,)), "inputs' shape"),
        (lambda outputs, total: (outputs.squeeze(0), (total,)), "inputs' shape, 1 steps"),
        (lambda outputs, total: (outputs, total), "tuple of tensors"),
        (lambda outputs, total: (outputs, (total[None],)), "batch first"),
        (lambda outputs, total: (outputs, (None,)), "NoneType"),
        (lambda outputs, total: (outputs, (total, total)), "1 parts, and returned 2"),
        (lambda outputs, total: (outputs.log(), (total,)), "NaN"),
        (lambda outputs, total: 1 / 0, "fails on inputs of shape .* ZeroDivisionError"),
    ],
)
def test_a_malformed_result_is_named(spoil, cause):
    class Spoilt(RunningSum):
        def forward(self, inputs, state, starts):
            outputs, (total,) = super().forward(inputs, state, starts)
            return spoil(outputs, total)

    with pytest.raises(ValueError, match=cause):
        check_core(Spoilt, width=8)


def test_a_state_that_grows_and_a_class_that_is_no_core_are_named():
    class Hoarder(RunningSum):
        def forward(self, inputs, state, starts):
            return inputs, (torch.cat([state[0], inputs[..., 0].T], dim=1),)

    with pytest.raises(ValueError, match="must not grow"):
        check_core(Hoarder, width=8)
    with pytest.raises(ValueError, match="initial_state"):
        check_core(nn.LayerNorm)


def test_a_name_is_not_taken_for_a_class():
    with pytest.raises(ValueError, match=r"give a core's class, such as CORES"):
        check_core("mamba")


def test_the_callers_random_streams_and_threads_are_left_alone():
    def noisy(width):
        return RunningSum(width, decay=random.random() * np.random.rand() * torch.rand(()).item())

    def streams():
        numpys = np.random.get_state()
        torchs = torch.get_rng_state().tolist(), torch.get_num_threads()
        return random.getstate(), numpys[1].tolist(), numpys[2], torchs

    before = streams()
    check_core(noisy, width=8)
    with pytest.raises(ValueError):
        check_core(Flawed, width=8, fault="dropout")
    assert streams() == before
