"""The compiled code against plain torch, which doubles always get."""

import copy

import pytest
import torch
from torch import Tensor

from endless_hero import models
from endless_hero.models.actor import frozen
from endless_hero.models.agent import Agent, Inputs
from endless_hero.models.encoders import VectorEncoder
from endless_hero.models.native.products import linear, product
from endless_hero.train.algorithms.pqn import QAgent


@pytest.fixture(autouse=True)
def one_thread():
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    torch.manual_seed(0)
    yield
    torch.set_num_threads(threads)


def assert_agree(ours, theirs):
    for own, right in zip(ours, theirs, strict=True):
        assert own.shape == right.shape
        assert (own - right).norm() <= 2e-5 * right.norm()


def results(core, inputs, state, starts):
    """The outputs, the last state, and every gradient of a random sum of them."""
    dtype = next(core.parameters()).dtype
    given = [own.to(dtype).requires_grad_() for own in (inputs.clone(), *map(torch.clone, state))]
    outputs, last = core(given[0], tuple(given[1:]), starts)
    random = torch.Generator().manual_seed(0)
    total = sum((own * torch.randn(own.shape, generator=random)).sum() for own in (outputs, *last))
    return outputs, *last, *torch.autograd.grad(total, [*given, *core.parameters()])


@pytest.mark.parametrize("model", ["gru", "lstm"])
@pytest.mark.parametrize("shape", [(9, 7, 64), (1, 13, 32), (5, 1, 6), (3, 2, 200)])
@pytest.mark.parametrize("scale", [1, 30])
def test_a_gated_core_agrees_with_plain_torch_across_episode_starts(model, shape, scale):
    core = models.CORES[model](shape[2])
    core.rnn.bias_hh_l0.data.normal_()
    state = [torch.randn_like(part) for part in core.initial_state(shape[1])]
    given = scale * torch.randn(shape), state, torch.rand(shape[:2]) < 0.3
    right = results(copy.deepcopy(core).double(), *given)
    assert_agree(results(core, *given), right)
    with torch.no_grad():
        outputs, last = core(*given)
    assert_agree([outputs, *last], right[: 1 + len(last)])


@pytest.mark.parametrize("model", ["gru", "lstm"])
def test_nan_spreads_through_a_gated_core_to_its_own_game_only(model):
    core, inputs = models.CORES[model](32), torch.randn(3, 2, 32)
    inputs[1, 0, 5] = torch.nan
    outputs, _ = core(inputs, core.initial_state(2), torch.zeros(3, 2, dtype=torch.bool))
    assert outputs.isnan().any(dim=-1).tolist() == [[False, False], [True, False], [True, False]]


@pytest.mark.parametrize("rows", [*range(1, 15), 70])
@torch.no_grad()
def test_a_product_is_right_for_any_size_and_layout(rows):
    for depth, columns in (8, 32), (13, 96), (600, 64), (3, 32), (40, 50), (33, 232), (20, 5):
        for left in torch.randn(rows, depth), torch.randn(depth, rows).T:
            for right in torch.randn(depth, columns), torch.randn(columns, depth).T:
                assert_agree([product(left, right)], [left.double() @ right.double()])


def test_a_linear_layer_agrees_with_torchs():
    given = [torch.randn(shape, requires_grad=True) for shape in [(5, 7, 41), (64, 41), (64,)]]
    ours, theirs = (
        (outputs := layer(*given), *torch.autograd.grad(outputs.sin().sum(), given))
        for layer in (linear, torch.nn.functional.linear)
    )
    assert_agree(ours, theirs)


def make_agent(model, counts, size=20, width=32, kind=Agent, **extras):
    agent = kind(VectorEncoder(size, width), models.CORES[model](width), width, counts, **extras)
    agent.temperature, agent.epsilon = 0.3, 0.1
    for weight in *agent.parameters(), agent.encoder.mean:
        weight.data += 0.1 * torch.randn_like(weight)
    return agent


def random_inputs(steps, games, counts, size=20):
    actions = torch.stack([torch.randint(count, (steps, games)) for count in counts], dim=-1)
    starts = torch.rand(steps, games) < 0.05
    return Inputs(torch.randn(steps, games, size), starts, actions, torch.randn(steps, games))


@pytest.mark.parametrize("model", ["gru", "lstm", "transformer", "mingru"])
@pytest.mark.parametrize(
    ("counts", "extras"),
    [
        ([2] * 5, {"lane_critic": True}),
        ([3, 2, 4], {"lane_critic": True, "last_action": True, "width": 24}),
        ([7], {"last_reward": True, "width": 64}),
        ([2] * 5, {"kind": QAgent}),
    ],
)
@torch.no_grad()
def test_a_frozen_agent_acts_as_plain_torch_does_across_episode_starts(model, counts, extras):
    agent, inputs = make_agent(model, counts, **extras), random_inputs(50, 7, counts)
    state, steps = agent.initial_state(7), []
    right = agent(inputs, state)
    with frozen(agent):
        assert agent.actor
        for time in range(50):
            choices, *figures, state = agent(Inputs(*(own[[time]] for own in inputs)), state)
            steps.append((choices.log_prob(inputs.last_actions[[time]]), *figures))
    assert_agree(
        [*map(torch.cat, zip(*steps, strict=True)), *(own.float() for own in state)],
        [right.choices.log_prob(inputs.last_actions), *right[1:3], *map(Tensor.float, right.state)],
    )


def test_an_agent_that_was_frozen_follows_its_weights_again_and_always_has_gradients():
    agent, inputs = make_agent("gru", [2]), random_inputs(1, 3, [2])
    with frozen(agent):
        before = agent(inputs, agent.initial_state(3)).values
    assert before.requires_grad
    with torch.no_grad():
        agent.value.bias += 1
        assert_agree([agent(inputs, agent.initial_state(3)).values], [before + 1])


@pytest.mark.parametrize("shape", [(16, 9), (96, 600), (128, 128), (50, 40)])
@torch.no_grad()
def test_a_symmetric_product_is_right_on_both_sides_of_its_diagonal(shape):
    for left in torch.randn(shape), torch.randn(shape[::-1]).T:
        assert_agree([product(left, left.T, symmetric=True)], [left.double() @ left.T.double()])


@pytest.mark.parametrize("model", ["gru", "lstm", "transformer"])
@torch.no_grad()
def test_a_frozen_agents_state_never_changes_and_can_be_continued_twice(model):
    agent, inputs = make_agent(model, [2]), random_inputs(4, 3, [2])
    first, second, other, third = (Inputs(*(own[[time]] for own in inputs)) for time in range(4))
    with frozen(agent):
        fork = agent(first, agent.initial_state(3)).state
        state = agent(second, fork).state
        kept = copy.deepcopy(state)
        agent(other, fork)
        assert torch.equal(agent(third, state).values, agent(third, kept).values)
    assert all(map(torch.equal, state, kept))


@torch.no_grad()
def test_a_frozen_agent_still_calls_a_users_hooks_and_layers():
    hooked, rebuilt, inputs = (
        make_agent("gru", [2]),
        make_agent("gru", [2]),
        random_inputs(1, 3, [2]),
    )
    hooked.core.register_forward_hook(lambda core, given, result: (-result[0], result[1]))
    rebuilt.trunk = torch.nn.Sequential(rebuilt.trunk, torch.nn.Tanh())
    for agent in hooked, rebuilt:
        right = agent(inputs, agent.initial_state(3)).values
        with frozen(agent):
            assert torch.equal(agent(inputs, agent.initial_state(3)).values, right)


@pytest.mark.parametrize("model", ["gru", "lstm"])
@pytest.mark.parametrize(("starts", "games"), [((4, 3), 3), ((6, 4), 6), ((4, 6), 5)])
def test_a_gated_core_refuses_starts_or_a_state_of_another_batch(model, starts, games):
    core = models.CORES[model](32)
    with pytest.raises((RuntimeError, ValueError), match=r"size|shape"):
        core(torch.randn(4, 6, 32), core.initial_state(games), torch.zeros(starts, dtype=bool))
