"""PPO in one file, in CleanRL's style, on Gymnasium's vector wrappers: python cleanrl_style.py"""

import gymnasium as gym
import torch
from gymnasium.wrappers.vector import NumpyToTorch, RecordEpisodeStatistics
from torch import nn
from torch.distributions import Bernoulli

import endless_hero  # noqa: F401 (registers the ids)

GAMES, ROLLOUT_STEPS, EPOCHS = 64, 16, 4
GAMMA, LAMBDA, CLIP = 0.3, 0.8, 0.2


def main(updates: int = 100, seed: int = 0) -> float:
    torch.manual_seed(seed)
    # A drawn difficulty is text in the usual info, which NumpyToTorch cannot convert.
    settings = {"obs_type": "vector", "difficulty": ["easy", "medium"], "fixed_info": True}
    settings["reward_wrong"] = -0.1  # at the usual -1, plain PPO learns to strike nothing
    statistics = RecordEpisodeStatistics(gym.make_vec("Hero-v0", GAMES, **settings))
    envs = NumpyToTorch(statistics)
    network = nn.Sequential(nn.Linear(232, 64), nn.ReLU(), nn.Linear(64, 6))
    network[-1].bias.data[:5] = -2  # most steps call for no strike
    optimizer = torch.optim.Adam(network.parameters(), 3e-3)

    def judge(observations: torch.Tensor) -> tuple[Bernoulli, torch.Tensor]:
        outputs = network(observations)
        return Bernoulli(logits=outputs[..., :5]), outputs[..., 5]

    observation, _ = envs.reset(seed=seed)
    ended, accuracies = torch.zeros(GAMES, dtype=torch.bool), []
    for update in range(1, updates + 1):
        rollout = []
        with torch.no_grad():
            for _ in range(ROLLOUT_STEPS):
                choices, value = judge(observation)
                action, seen, is_real = choices.sample(), observation, ~ended
                observation, reward, terminated, truncated, info = envs.step(action)
                ended = terminated | truncated
                accuracies += info["accuracy"][ended].tolist()
                # After a truncation the observation is the episode's last, so its value counts.
                surprise = reward.float() + GAMMA * judge(observation)[1] * ~terminated - value
                log_prob = choices.log_prob(action).sum(-1)
                rollout.append((seen, action, log_prob, value, surprise, ended, is_real))
        *columns, ends, real = map(torch.stack, zip(*rollout, strict=True))
        advantages = columns[-1]
        for step in reversed(range(ROLLOUT_STEPS - 1)):
            advantages[step] += GAMMA * LAMBDA * ~ends[step] * advantages[step + 1]
        # The step after an end only resets its game, so nothing is learnt from it.
        seen, actions, log_probs, values, advantages = (column[real] for column in columns)

        for _ in range(EPOCHS):
            choices, new_values = judge(seen)
            ratios = (choices.log_prob(actions).sum(-1) - log_probs).exp()
            gain = torch.min(ratios * advantages, ratios.clamp(1 - CLIP, 1 + CLIP) * advantages)
            loss = (0.5 * (new_values - values - advantages) ** 2 - gain).mean()
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
        if update % 25 == 0:
            returns = torch.tensor(list(statistics.return_queue))
            print(f"step {update * GAMES * ROLLOUT_STEPS:,}: return {returns.mean():.1f}")
    accuracy = torch.tensor(accuracies[-100:]).mean().item()
    print(f"accuracy over the last 100 episodes: {accuracy:.1%}")
    return accuracy


if __name__ == "__main__":
    main()
