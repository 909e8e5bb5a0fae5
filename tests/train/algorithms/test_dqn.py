"""Each part of Rainbow against an answer worked out on paper, and whole learners on toys."""

import gymnasium as gym
import numpy as np
import pytest
import torch
from toys import SMALL, trainer

from endless_hero.models.q_network import NoisyLinear, combine_streams
from endless_hero.train import evaluate, train
from endless_hero.train.algorithms.dqn import DqnArgs, epsilon, project
from endless_hero.train.algorithms.replay_buffer import Replay, Sample
from endless_hero.train.config import read_source
from endless_hero.train.folders.run_folder import RunFolder

SPACE = gym.spaces.Box(0, 100, ())


def filled(steps, size=16):
    """A replay of one game that shows its step's number. A step is (reward, how it ended)."""
    replay = Replay(size, 1, SPACE)
    for time, (reward, ending) in enumerate(steps):
        final = {0: np.array(time + 0.5)} if ending == "truncated" else {}
        replay.add([time], [0], [reward], [ending == "terminated"], [time + 1], final)
    return replay


def with_values(online, target, **args):
    """A learner on two actions, whose networks give these outputs whatever they see."""
    learner = trainer(env="Counter-v0", algo="dqn", algo_args={"huber": False, **args}).learner
    for network, outputs in (learner.agent, online), (learner.target, target):
        network.by_action.weight.data.zero_()
        network.by_action.bias.data = torch.tensor(outputs).flatten()
    return learner


def one_step(action, reward, discount, weight=1.0):
    observation = np.zeros((1, 1), np.float32)
    action, reward, discount, weight = map(np.atleast_1d, (action, reward, discount, weight))
    return Sample(observation, action, reward, discount, observation, weight)


@pytest.mark.parametrize(("double", "goal"), [(False, 1 + 0.5 * 30), (True, 1 + 0.5 * 10)])
def test_double_lets_the_learner_choose_and_the_target_judge(double, goal):
    learner = with_values([5.0, 2.0], [10.0, 30.0], double=double)
    loss, errors, _ = learner.loss(one_step(1, 1.0, 0.5, weight=0.25))
    assert (errors.item(), loss.item()) == (goal - 2, 0.25 * (goal - 2) ** 2)


def test_dueling_adds_the_value_to_centred_advantages():
    values = combine_streams(torch.tensor([[[10.0]]]), torch.tensor([[[1.0], [2.0], [6.0]]]))
    assert values.flatten().tolist() == [8, 9, 13]
    network = with_values([1.0, 5.0], [0.0, 0.0], dueling=True).agent
    network.by_state.weight.data.zero_()
    network.by_state.bias.data.fill_(10)
    assert network.outputs(torch.zeros(1, 1)).flatten().tolist() == [8, 12]


def test_n_step_returns_stop_at_an_end_and_bootstrap_at_a_truncation_and_at_the_present():
    endings = [None, None, None, "terminated", None, "truncated", None, None]
    replay = filled(zip([1, 2, 4, 8, 16, 32, 64, 128], endings, strict=True))
    sample = replay.sample(np.flatnonzero(replay.priorities), 3, 0.5, 1)
    assert sample.observations.tolist() == list(range(8))
    assert sample.returns.tolist() == [3, 6, 8, 8, 32, 32, 128, 128]
    assert sample.discounts.tolist() == [1 / 8, 0, 0, 0, 1 / 4, 1 / 2, 1 / 4, 1 / 2]
    assert sample.later_observations[sample.discounts > 0].tolist() == [3, 5.5, 5.5, 8, 8]


def test_a_full_ring_keeps_the_newest_and_never_reads_across_its_seam():
    replay = filled([(time, None) for time in range(11)], size=4)
    sample = replay.sample(replay.draw(300), 5, 1.0, 1)
    pairs = zip(sample.observations.tolist(), sample.returns.tolist(), strict=True)
    assert dict(pairs) == {8: 27, 9: 19, 10: 10}


def test_priorities_set_the_chances_and_weights_undo_them():
    replay = filled([(0, None)] * 3)
    replay.prioritise(np.arange(3), np.array([1.0, 4.0, 25.0]) - 1e-3, power=0.5)
    assert np.bincount(replay.draw(8_000)) == pytest.approx([1_000, 2_000, 5_000], abs=2)
    assert replay.sample(np.arange(3), 1, 1, 1.0).weights == pytest.approx([1, 1 / 2, 1 / 5])
    assert replay.sample(np.arange(3), 1, 1, 0.5).weights == pytest.approx([1, 2**-0.5, 5**-0.5])
    replay.add([3], [0], [0], [False], [4], {})
    assert replay.priorities[3, 0] == pytest.approx(5)  # a new step is as urgent as any


def test_noise_has_the_factorised_variance_and_is_gone_in_evaluation():
    torch.manual_seed(0)
    layer, inputs = NoisyLinear(4, 50), torch.tensor([[1.0, 2.0, 0.0, 2.0]])
    mean = layer.eval()(inputs)
    assert mean.equal(inputs @ layer.weight.T + layer.bias)
    noise = torch.cat([layer.train()(inputs) - mean for _ in range(2_000)])
    # A factor's variance is E|z|, and every spread starts at 0.5 / sqrt(4).
    factor = (2 / np.pi) ** 0.5
    assert noise.var().item() == pytest.approx(0.25**2 * factor * (9 * factor + 1), rel=0.06)
    noise.square().mean().backward()
    assert layer.weight_spread.grad[:, 0].min() > 0


def test_a_distribution_is_projected_onto_the_nearest_atoms():
    atoms, chances = torch.tensor([-2.0, 0.0, 2.0]), torch.tensor([[0.2, 0.3, 0.5]] * 3)
    returns = torch.stack([0.5 + 0.5 * atoms, 0 * atoms, 9 + atoms])
    expected = [[0.05, 0.15 + 0.225 + 0.125, 0.075 + 0.375], [0, 1, 0], [0, 0, 1]]
    torch.testing.assert_close(project(chances, returns, atoms), torch.tensor(expected))


def test_the_distributional_loss_is_the_divergence_from_the_best_next_actions_distribution():
    args = {"distributional": True, "atoms": 2, "lowest_return": 0, "highest_return": 4}
    target = np.log([[0.9, 0.1], [0.5, 0.5]]).tolist()
    loss, _, figures = with_values([[0.0, 0.0]] * 2, target, **args).loss(one_step(0, 0.0, 0.5))
    assert loss.item() == pytest.approx(0.75 * np.log(1.5) + 0.25 * np.log(0.5), abs=1e-6)
    assert figures["q_value"].item() == 2


def test_the_paper_preset_has_the_papers_network_and_schedule():
    own = trainer(**read_source("paper-dqn"))
    network, config = own.agent, own.config
    maps = [network.encoder.layers[:end](torch.zeros(1, 1, 54, 48)).shape[1:] for end in (3, 6)]
    assert maps == [(32, 27, 24), (64, 14, 12)]
    assert network.by_action.weight.shape == (8, 512) and not network.trunk
    assert (config.episodes, config.epoch_episodes, config.interim_episodes) == (4_000, 200, 100)
    by_epoch = [epsilon(DqnArgs(**config.algo_args), epoch / 20) for epoch in (0, 2, 8, 14, 19)]
    assert by_epoch == pytest.approx([1, 1, 0.55, 0.1, 0.1])


@pytest.mark.parametrize(("ending", "value"), [("terminated", 1.75), ("truncated", 2.0)])
@pytest.mark.parametrize("algo", ["dqn", "rainbow"])
def test_values_reach_the_true_return(algo, ending, value):
    args = {"warm_up_steps": 0, "target_updates": 10, "batch_size": 32, "updates": 4}
    own = trainer(
        env="Counter-v0", env_args={"ending": ending}, algo=algo, algo_args=args, gamma=0.5,
        width=16, num_envs=2, steps=640, learning_rate=0.02,
    )  # fmt: skip
    while own.share_done < 1:
        own.iterate()
    network = own.agent.eval()
    first = network.values(network.outputs(torch.zeros(1, 1))).max().item()
    assert first == pytest.approx(value, abs=0.12)


@pytest.mark.parametrize(
    "settings",
    [
        {"algo": "a2c", "model": "mlp", "learning_rate": 0.01, "steps": 30_000},
        {"algo": "dqn", "learning_rate": 0.003, "steps": 12_000},
    ],
    ids=lambda settings: settings["algo"],
)
def test_it_learns_to_play_and_eval_loads_it(settings, tmp_path):
    task = {"curriculum": "none", "options": {"lanes": 1, "bpm": 150, "can_fail": False}}
    quiet = {"gif": False, "wandb": "disabled", "interim_episodes": 0, "eval_episodes": 0}
    train(run_dir=tmp_path, obs_type="vector", width=32, device="cpu", **task, **quiet, **settings)
    assert evaluate(tmp_path, episodes=8)["means"]["accuracy"] > 0.9


def test_a_budget_of_episodes_ends_the_run_and_times_its_tests(tmp_path):
    settings = SMALL | {"steps": 10**9, "episodes": 20, "epoch_episodes": 8, "interim_episodes": 1}
    train(run_dir=tmp_path, **settings)
    rows = RunFolder(tmp_path).metrics()
    totals = np.cumsum([row["episodes"] for row in rows])
    tested = [total for total, row in zip(totals, rows, strict=True) if "eval/target/hits" in row]
    assert tested == [8, 16, 20] and totals[-2] < 20


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"algo": "dqn", "model": "gru"}, "model must be mlp"),
        (
            {"algo": "dqn", "last_action": True},
            "last_action would have no effect: dqn does not use it",
        ),
        ({"algo": "dqn", "algo_args": {"prioritized": True}}, "did you mean 'prioritised'"),
        ({"algo": "dqn", "algo_args": {"replay_size": 10**7}}, "the limit is 8 GiB"),
        ({"algo": "dqn", "algo_args": {"replay_size": 8}}, "at least 4 for each"),
        ({"algo": "rainbow", "algo_args": {"lowest_return": 9}}, "must be below highest_return"),
        ({"algo_args": {"double": True}}, "'double'; it takes no arguments"),
    ],
)
def test_mistakes_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        trainer(**settings)


def test_what_ranks_send_each_other_is_on_the_cpu(monkeypatch):
    own = trainer(env="Counter-v0", algo="dqn", width=8)
    own.learner.target.to("meta")
    monkeypatch.setattr(torch.Tensor, "cpu", lambda tensor: torch.empty(tensor.shape))
    assert {part.device.type for part in own.learner.state_dict()["target"].values()} == {"cpu"}
