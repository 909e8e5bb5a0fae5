import pytest
import torch
from toys import SMALL, next_batch, trainer

from endless_hero.checks import UserError
from endless_hero.train.algorithms.augmentation import augment

PICTURES = SMALL | {"obs_type": "rgb", "env_args": {"obs_size": 32}, "augmentation_weight": 1.0}


@pytest.mark.parametrize("channels", [1, 3])
def test_a_games_pictures_change_alike_and_the_originals_stay(channels):
    torch.manual_seed(0)
    picture = torch.randint(0, 256, (32, 40, channels), dtype=torch.uint8)
    pictures = picture.repeat(3, 50, 1, 1, 1)
    changed = augment(pictures)
    assert changed.shape == pictures.shape and changed.min() >= 0 and changed.max() <= 255
    assert (pictures == picture).all()
    torch.testing.assert_close(changed[0], changed[2])
    assert len(changed[0].flatten(1).unique(dim=0)) > 40


@pytest.mark.parametrize("encoder", ["patches", "deep", "paper"])
def test_the_loss_teaches_each_encoder_to_act_alike_on_changed_pictures(encoder):
    learner = trainer(**PICTURES, encoder=encoder)
    learner.agent.policy.layer.weight.data *= 100
    rollout = next_batch(learner)
    divergence = learner.learner.loss(rollout)[1]["augmentation_loss"]
    gradients = torch.autograd.grad(divergence, list(learner.agent.encoder.parameters()))
    assert divergence > 0.01 and all(own.any() for own in gradients)


@pytest.mark.parametrize("settings", [{"obs_type": "vector", "env_args": {}}, {"algo": "dqn"}])
def test_it_is_refused_where_it_could_do_nothing(settings):
    with pytest.raises(UserError, match="augmentation_weight"):
        trainer(**PICTURES | settings)
