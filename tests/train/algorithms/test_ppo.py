import dataclasses

import pytest
import torch
from toys import CORES, SMALL, next_batch, trainer

from endless_hero.train.errors import TrainingFailed


@pytest.mark.parametrize("core", CORES)
def test_only_a_core_with_memory_learns_to_recall(core):
    model, args = CORES[core]
    settings = {
        "width": 32,
        "num_envs": 24,
        "rollout_steps": 6,
        "minibatches": 1,
        "epochs": 2,
        "learning_rate": 1e-2,
    }
    learner = trainer(env="toys:Recall-v0", model=model, model_args=args, **settings)
    returns = []
    while len(returns) < 50 and sum(returns[-10:]) / 10 <= 0.9:
        returns.append(learner.iterate()["episode/return"])
    assert sum(returns[-10:]) / 10 == pytest.approx(0.5 if core == "mlp" else 1, abs=0.1)


@pytest.mark.parametrize("core", CORES)
def test_kl_and_entropy_are_means_over_the_real_steps_alone(core):
    """Episodes of uneven lengths give the figures of the same steps played one at a time."""
    model, args = CORES[core]
    learner = trainer(
        **SMALL | {"options": {"max_steps": [2, 3, 11]}}, model=model, model_args=args
    )
    rollout = next_batch(learner)
    learner.agent.policy.layer.weight.data *= 100
    state, entropies, log_ratios = rollout.first_state, [], []
    for time in range(16):
        choices, _, _, state = learner.agent(
            type(rollout.inputs)(*(part[[time]] for part in rollout.inputs)), state
        )
        entropies.append(choices.entropy())
        log_ratios.append(choices.log_prob(rollout.actions[[time]]) - rollout.log_probs[time])
    _, figures = learner.learner.loss(rollout)
    log_ratio = torch.cat(log_ratios)
    torch.testing.assert_close(figures["entropy"], torch.cat(entropies).mean())
    torch.testing.assert_close(figures["kl"], (log_ratio.exp() - 1 - log_ratio).mean())


def test_the_policy_loss_clips_only_what_would_gain():
    learner = trainer(**SMALL, advantage_floor=0.0)
    rollout = next_batch(learner)
    # Every action is now twice as likely. Half are worth 1, and are clipped to 1.2; half are -1.
    advantages = torch.tensor([1.0, -1, 1, -1]).expand(16, 4)
    batch = dataclasses.replace(
        rollout, log_probs=rollout.log_probs - torch.tensor(2.0).log(), advantages=advantages
    )
    assert learner.learner.loss(batch)[1]["policy_loss"].item() == pytest.approx(
        -(1.2 - 2) / 2, abs=1e-5
    )


def test_the_ground_truth_loss_skips_steps_where_it_cannot_be_known():
    learner = trainer(
        **SMALL | {"rollout_steps": 64}, env="MysteryHero-v0", ground_truth_weight=1.0
    )
    rollout = next_batch(learner)
    assert (
        not rollout.truths_known[23].any()
        and rollout.truths[23].sum() == 4
        and rollout.truths_known[22].all()
    )

    def loss(changed):
        truths = torch.where(changed[..., None], 1 - rollout.truths, rollout.truths)
        return learner.learner.loss(dataclasses.replace(rollout, truths=truths))[1][
            "ground_truth_loss"
        ]

    assert (
        loss(~rollout.truths_known)
        == loss(rollout.truths_known & False)
        != loss(rollout.truths_known)
    )


@pytest.mark.parametrize(
    ("name", "obs_type"),
    [("ground_truth", "vector"), ("reconstruction", "vector"), ("reconstruction", "grayscale")],
)
def test_an_auxiliary_loss_falls_by_its_weight(name, obs_type):
    def late_loss(weight):
        settings = {"obs_type": obs_type, "steps": 10**6, "width": 64, "optimizer": "adam"}
        quick = {"model": "mlp", "env_args": {"obs_size": 36}, "rollout_steps": 8, "num_envs": 8}
        learner = trainer(**SMALL | settings | quick | {f"{name}_weight": weight})
        return sum([learner.iterate()[f"learner/{name}_loss"] for _ in range(50)][-15:])

    assert late_loss(30.0) < late_loss(1e-12) / 2


@pytest.mark.filterwarnings("ignore:.*NaN")
def test_a_nan_loss_stops_before_it_reaches_the_weights():
    learner = trainer(env="toys:Counter-v0", env_args={"reward": float("nan")}, width=8, num_envs=2)
    with pytest.raises(TrainingFailed, match="NaN or infinity in policy_loss, value_loss"):
        learner.iterate()
    assert all(weight.isfinite().all() for weight in learner.agent.parameters())
