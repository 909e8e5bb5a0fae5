from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import pytest
import torch
from toys import CORES, SMALL, next_batch, trainer

from endless_hero.models.agent import Inputs
from endless_hero.train.algorithms.advantages import estimate_advantages
from endless_hero.train.games import Games

COUNTER = {
    "env": "toys:Counter-v0",
    "width": 8,
    "num_envs": 2,
    "rollout_steps": 7,
    "gamma": 0.5,
    "gae_lambda": 1.0,
}


def collected(learner):
    batch = next_batch(learner)
    return batch, learner.collector.finished_episodes(batch.advantages.numpy())


def test_advantages_on_paper_are_cut_at_a_truncation_and_at_a_termination():
    def column(*values):
        return np.array(values)[:, None]

    outcomes = SimpleNamespace(
        rewards=column(1.0, 2, 4, 8, 16),
        values=column(0.0, 2, 100, 4, 50, 6),
        ends=column(False, True, False, True, False),
        final_values=column(0.0, 10, 0, 0, 0),
    )
    advantages = estimate_advantages(outcomes, gamma=0.5, gae_lambda=0.5)
    # The deltas are 2, 5, -94, 4 and -31.
    assert advantages[:, 0].tolist() == [2 + 5 / 4, 5, -94 + 4 / 4, 4, -31]


@pytest.mark.parametrize("ending", ["truncated", "terminated"])
def test_a_time_limit_bootstraps_from_the_final_observation_with_that_episodes_memory(ending):
    learner = trainer(**COUNTER, model="gru", env_args={"ending": ending})
    rollout = next_batch(learner)
    episode = torch.arange(4.0).view(4, 1, 1)
    inputs = Inputs(episode, episode[..., 0] == 0, torch.zeros(4, 1, 1).long(), torch.zeros(4, 1))
    final_value = learner.agent(inputs, learner.agent.initial_state(1)).values[-1].item()
    last = 1 + 0.5 * final_value * (ending == "truncated")
    assert abs(final_value) > 1e-3
    assert rollout.returns[:6, 0].tolist() == pytest.approx(
        [1.5 + last / 4, 1 + last / 2, last] * 2, abs=1e-6
    )


def test_no_filler_step_enters_a_rollout_or_an_episodes_figures():
    learner = trainer(**COUNTER)
    (first, results), (second, more) = collected(learner), collected(learner)
    observations = torch.cat([first.inputs.observations, second.inputs.observations])[:, 0, 0]
    assert observations.tolist() == ([0, 1, 2] * 5)[:14]
    assert [(result.length, result.episode_return) for result in results + more] == [(3, 3)] * 8
    errors = torch.cat([first.advantages, second.advantages])[6:9, 0].abs().mean().item()
    assert more[0].value_error == pytest.approx(errors)  # this episode spans the two rollouts


def test_an_env_in_another_autoreset_mode_is_refused_by_its_metadata():
    with pytest.raises(ValueError, match="autoreset is disabled"):
        Games(gym.make_vec("Hero-v0", 2), {})


@pytest.mark.parametrize("obs_type", ["vector", "rgb"])
@pytest.mark.parametrize("core", CORES)
def test_before_each_update_recomputed_log_probs_equal_the_rollouts(core, obs_type):
    model, args = CORES[core]
    extras = {
        "options": {"max_steps": [5, 23]},
        "last_action": True,
        "last_reward": True,
        "obs_type": obs_type,
    }
    learner = trainer(**SMALL | extras, model=model, model_args=args)
    learner.agent.policy.layer.weight.data *= 100  # or every policy is nearly the same
    for _ in range(3):
        learner.iterate()
        rollout = next_batch(learner).of_games(torch.tensor([3, 0]))
        recomputed = learner.agent(rollout.inputs, rollout.first_state).choices.log_prob(
            rollout.actions
        )
        torch.testing.assert_close(recomputed, rollout.log_probs, atol=1e-4, rtol=0)
    assert rollout.inputs.observations.dtype == (
        torch.uint8 if obs_type == "rgb" else torch.float32
    )


def test_a_result_is_credited_to_the_options_that_its_episode_began_with():
    learner = trainer(**SMALL | {"curriculum": "toys:Numbered", "curriculum_args": {}})
    for _ in range(10):
        learner.iterate()
    assert len(learner.scheduler.results) == learner.scheduler.proposed - 4 > 20
    for result in learner.scheduler.results:
        assert (
            result.info["task_id"] == result.options["task_id"]
            and result.seed == result.info["song_seed"]
        )
        assert result.length == min(result.options["max_steps"], 33)


def test_a_curriculum_reaches_another_env_through_its_reset_options():
    stages = {
        "stages": [{"length": 2}, {"length": 5}],
        "metric": "return",
        "window": 2,
        "review_share": 0.0,
    }
    learner = trainer(**COUNTER, curriculum="ladder", curriculum_args=stages)
    assert [learner.iterate()["episode/length"] for _ in range(3)][::2] == [2, 5]


def test_neighbouring_seeds_share_no_song():
    songs = [
        trainer(**SMALL, seed=seed).games.ours.batch.games["rules"]["song_seed"] for seed in (0, 1)
    ]
    assert len(set(np.concatenate(songs))) == 8


@pytest.mark.parametrize(
    "settings",
    [
        {"algo": "ppo", "last_reward": True},
        {"algo": "a2c", "obs_type": "grayscale"},
        {"algo": "rainbow", "algo_args": {"warm_up_steps": 0, "batch_size": 16}},
        {"env": "DuelHero-v0", "curriculum": "none", "curriculum_args": {}},
    ],
)
@pytest.mark.filterwarnings("error")
def test_reused_observations_train_the_same_weights(settings):
    weights = []
    for copy in (True, False):
        learner = trainer(**SMALL | settings | {"env_args": {"copy": copy, "max_steps": 27}})
        for _ in range(2):
            learner.iterate()
        weights.append(learner.agent.state_dict())
    torch.testing.assert_close(*weights, rtol=0, atol=0)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_another_env_may_reuse_its_observations_rewards_and_infos():
    (rollout, results), (reused, reused_results) = (
        collected(trainer(**COUNTER | {"env": "toys:Thrifty-v0"}, env_args={"reuse": reuse}))
        for reuse in (False, True)
    )
    torch.testing.assert_close((*reused.inputs, reused.returns), (*rollout.inputs, rollout.returns))
    np.testing.assert_equal([own.info for own in reused_results], [own.info for own in results])
    assert [len(own.info["goals"]) for own in results] == [3] * 4
