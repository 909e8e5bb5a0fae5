import collections

import pytest
import torch

from endless_hero.models.cores.tape import Tape

WRITE, READ, REWIND, VALUE = range(4)


def wired_tape(**sizes):
    """Inputs say whether to write, read on and rewind, and what to write."""
    core = Tape(4, heads=1, channels=1, **sizes).double()
    (layer,) = core.layers
    layer.merge = torch.nn.Identity()
    with torch.no_grad():
        layer.gates.weight.zero_()
        layer.gates.bias[:] = -3  # short of a sigmoid's ends, so only snapping makes them exact
        for gate, cause in enumerate([WRITE, READ, None, REWIND, WRITE]):
            if cause is not None:
                layer.gates.weight[gate, cause] = 6
        layer.values.weight[:] = torch.eye(4)[VALUE]
    return core


def read_back(core, steps):
    inputs = torch.tensor(steps, dtype=torch.double)[:, None]
    starts = (torch.arange(len(steps)) == 0)[:, None]
    state = tuple(part.double() for part in core.initial_state(1))
    return core(inputs, state, starts)[0][:, 0, 1].tolist()


def test_a_tape_is_an_exact_queue_for_many_turns_of_its_ring():
    torch.manual_seed(0)
    queue, steps, expected = collections.deque(), [[0, 0, 0, 0]], {}
    for write, read, value in torch.rand(2_000, 3).tolist():
        write, read = write < 0.5 and len(queue) < 7, read < 0.5 and bool(queue)
        if write:
            queue.append(value)
        if read:
            expected[len(steps)] = queue.popleft()
        steps.append([write, read, 0, value])
    read = read_back(wired_tape(cells=8), steps)
    assert [read[step] for step in expected] == pytest.approx(list(expected.values()))


def test_only_the_ring_for_evaluation_holds_a_long_list_to_be_read_again():
    values = [float(value) for value in range(1, 21)]
    replay = [[0, 0, 1, 0]] + [[0, 1, 0, 0]] * len(values)
    steps = [[0, 0, 0, 0], *([1, 0, 0, value] for value in values), *replay, *replay]
    core = wired_tape(cells=8, eval_cells=32)
    assert read_back(core, steps)[-20:] != pytest.approx(values)
    assert read_back(core.eval(), steps)[-20:] == pytest.approx(values)
