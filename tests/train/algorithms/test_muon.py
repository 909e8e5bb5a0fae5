import pytest
import torch
from toys import SMALL, trainer

from endless_hero.train.algorithms.muon import Muon, orthogonalise


@pytest.mark.parametrize("shape", [(8, 20), (20, 8), (8, 300)])
def test_an_update_keeps_its_directions_and_evens_out_their_sizes(shape):
    torch.manual_seed(0)
    left, _, right = torch.linalg.svd(torch.randn(shape), full_matrices=False)
    sizes = left.T @ orthogonalise(left @ torch.logspace(0, -2, 8).diag() @ right) @ right.T
    torch.testing.assert_close(sizes, sizes.diag().diag(), atol=1e-3, rtol=0)
    assert sizes.diag().min() > 0.65 and sizes.diag().max() < 1.25


def test_every_weight_learns_under_exactly_one_optimiser():
    learner = trainer(**SMALL, optimizer="muon")
    adam, muon = (own.weights for own in learner.learner.optimizers)
    before = [weight.clone() for weight in adam + muon]
    for _ in range(3):
        learner.iterate()
    assert len(muon) == 4 and len(adam + muon) == len(list(learner.agent.parameters()))
    assert not any(map(torch.equal, before, adam + muon))


def test_the_short_way_for_a_wide_matrix_gives_the_same_even_at_low_rank():
    torch.manual_seed(0)
    narrow = torch.randn(16, 3) @ torch.randn(3, 100)
    wide = orthogonalise(torch.nn.functional.pad(narrow, (0, 200)))
    torch.testing.assert_close(wide[:, :100], orthogonalise(narrow), atol=1e-4, rtol=0)


@pytest.mark.parametrize(
    ("settings", "trunk"),
    [
        ({"algo": "dqn"}, ["trunk.1.weight"]),
        ({"algo": "rainbow"}, ["trunk.1.weight"]),
        ({"model": "mlp", "reconstruction_weight": 1.0}, ["core.layer.weight", "trunk.weight"]),
    ],
)
def test_muon_takes_no_head_and_no_noise_scale_of_any_network(settings, trunk):
    learner = trainer(**SMALL | settings | {"width": 8}).learner
    assert learner.muon_weights == ["encoder.layer.weight", *trunk]


def test_a_device_without_doubles_is_never_asked_for_them(monkeypatch):
    monkeypatch.setattr(torch.Tensor, "double", lambda tensor: pytest.fail("asked for doubles"))
    assert orthogonalise(torch.empty(8, 300, device="meta")).dtype == torch.float32


@pytest.mark.parametrize("shape", [(64, 64), (384, 128), (128, 232), (32, 640), (5, 9)])
@pytest.mark.parametrize("rank", [3, 500])
def test_every_short_cut_gives_the_five_published_steps(shape, rank):
    torch.manual_seed(0)
    matrix = torch.randn(shape[0], rank) @ torch.randn(rank, shape[1])
    right = matrix.double() / matrix.norm()
    for _ in range(5):
        gram = right @ right.T
        right = 3.4445 * right + (-4.7750 * gram + 2.0315 * gram @ gram) @ right
    with torch.no_grad():
        assert (orthogonalise(matrix) - right).norm() < 1e-3 * right.norm()


@pytest.mark.parametrize("shape", [(3, 8, 16), (2, 3, 4, 16), (1, 24, 16)])
def test_the_shape_in_which_a_weight_is_stored_changes_nothing(shape):
    torch.manual_seed(0)
    flat = torch.randn(24, 16)
    stacked = flat.view(shape).clone()
    muon = Muon([flat, stacked])
    for gradient in torch.randn(3, 24, 16):
        flat.grad, stacked.grad = gradient, gradient.view(shape)
        muon.step(0.1)
    assert torch.equal(stacked.view(24, 16), flat)
