import math

import pytest
import torch

from endless_hero.models import Mlp
from endless_hero.models.agent import Agent, Inputs
from endless_hero.models.encoders import DeepEncoder, PictureEncoder, VectorEncoder
from endless_hero.models.heads import Amounts, PolicyHead


def test_choices_of_unequal_counts_on_paper():
    torch.manual_seed(0)
    choices = PolicyHead(4, [2, 3], bias=math.log(2))(torch.zeros(30_000, 4))  # chances 1:2, 1:2:2
    actions = choices.sample()
    assert (actions[:, 0].bincount() / 30_000).tolist() == pytest.approx([1 / 3, 2 / 3], abs=0.01)
    assert (actions[:, 1].bincount() / 30_000).tolist() == pytest.approx([0.2, 0.4, 0.4], abs=0.01)
    assert choices.log_prob(torch.tensor([[1, 0]] * 30_000))[0].item() == pytest.approx(
        math.log(2 / 15)
    )
    chances = torch.tensor([1 / 3, 2 / 3, 0.2, 0.4, 0.4])
    assert choices.entropy()[0].item() == pytest.approx(-(chances * chances.log()).sum())
    assert choices.barrier()[0].item() == pytest.approx(
        -chances[:2].log().mean() - chances[2:].log().mean()
    )


def test_the_last_action_and_reward_count_except_at_a_start():
    agent = Agent(VectorEncoder(3, 8), Mlp(8), 8, [2], last_action=True, last_reward=True)

    def value(start, action, reward):
        inputs = Inputs(
            torch.ones(1, 1, 3),
            torch.tensor([[start]]),
            torch.tensor([[[action]]]),
            torch.tensor([[reward]]),
        )
        return agent(inputs, agent.initial_state(1)).values.item()

    assert value(True, 0, 0.0) == value(True, 1, 5.0)
    assert len({value(False, 0, 0.0), value(False, 1, 0.0), value(False, 0, 5.0)}) == 3


def test_centring_removes_what_every_frame_shares():
    torch.manual_seed(0)
    plain, centred = PictureEncoder(25, 31, 3, 8), PictureEncoder(25, 31, 3, 8)
    centred.load_state_dict(plain.state_dict())
    frames, background = torch.randint(0, 99, (2, 1, 25, 31, 3), dtype=torch.uint8)
    centred.recentre(background, 1.0)
    torch.testing.assert_close(centred(frames + background), plain(frames))


def test_the_deep_encoder_ignores_a_pictures_overall_colour():
    torch.manual_seed(0)
    encoder, frames = DeepEncoder(25, 31, 3, 8), torch.randint(0, 99, (2, 25, 31, 3)).byte()
    tinted = frames + torch.tensor([150, 0, 70], dtype=torch.uint8)
    torch.testing.assert_close(encoder(tinted), encoder(frames), atol=1e-4, rtol=0)
    assert encoder(frames).any()


def test_divergences_are_those_of_torchs_distributions():
    torch.manual_seed(0)
    head, (ours, theirs) = PolicyHead(4, [2, 3], bias=0.0), 100 * torch.randn(2, 5, 4)
    student, teacher = head(ours), head(theirs)
    actions = torch.cartesian_prod(torch.arange(2), torch.arange(3))[:, None].expand(6, 5, 2)
    joint = [
        torch.distributions.Categorical(logits=torch.stack(list(map(own.log_prob, actions))).T)
        for own in (teacher, student)
    ]
    divergence = torch.distributions.kl_divergence
    torch.testing.assert_close(student.divergence_from(teacher), divergence(*joint))
    normals = [torch.distributions.Normal(means, 2.0) for means in (theirs, ours)]
    student, teacher = (Amounts(means, torch.full((4,), math.log(2))) for means in (ours, theirs))
    torch.testing.assert_close(student.divergence_from(teacher), divergence(*normals).sum(dim=-1))


def test_amounts_are_normal():
    means, log_spreads = torch.randn(2, 3, 2)
    amounts, normal = (
        Amounts(means, log_spreads),
        torch.distributions.Normal(means, log_spreads.exp()),
    )
    actions = amounts.sample()
    torch.testing.assert_close(amounts.log_prob(actions), normal.log_prob(actions).sum(dim=-1))
    torch.testing.assert_close(amounts.entropy(), normal.entropy().sum(dim=-1))


def test_patches_give_the_convolution_and_its_gradient():
    torch.manual_seed(0)
    encoder, frames = PictureEncoder(25, 31, 3, 8), torch.randint(0, 256, (110, 25, 31, 3)).byte()
    planes = torch.nn.functional.pad(frames.permute(0, 3, 1, 2) / 255, (0, 5, 0, 5))
    plain = encoder.layer(encoder.patches(planes).relu().permute(0, 2, 3, 1).flatten(1)).relu()
    ours, theirs = (
        (own, *torch.autograd.grad(own.square().mean(), encoder.patches.weight))
        for own in (encoder(frames), plain)
    )
    torch.testing.assert_close(ours, theirs, atol=1e-4, rtol=1e-4)
