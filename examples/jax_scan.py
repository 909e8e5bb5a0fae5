"""A whole training run, games included, as one jitted `lax.scan`: python jax_scan.py"""

import jax
import jax.numpy as jnp

from endless_hero.envs.jax import HeroJaxEnv

GAMES, LEARNING_RATE = 256, 10.0


def main(steps: int = 2_000, seed: int = 0) -> float:
    # At the usual -1 for a wrong strike, so simple a learner comes to strike nothing.
    envs = HeroJaxEnv("Hero-v0", GAMES, ["accuracy"], obs_type="vector", reward_wrong=-0.1)

    def logits(weights, observations):
        return observations @ weights - 2  # most steps call for no strike

    def loss(weights, observations, actions, rewards):
        """REINFORCE on each step's own reward, which here follows a strike at once."""
        signed = jnp.where(actions, 1, -1) * logits(weights, observations)
        return -(jax.nn.log_sigmoid(signed).sum(-1) * rewards).mean()

    def play_and_learn(carry, key):
        weights, seen = carry
        actions = jax.random.bernoulli(key, jax.nn.sigmoid(logits(weights, seen)))
        observations, rewards, terminated, truncated, info = envs.step(actions)
        weights -= LEARNING_RATE * jax.grad(loss)(weights, seen, actions, rewards)
        ended = terminated | truncated
        return (weights, observations), (info["final_info"]["accuracy"].sum(), ended.sum())

    @jax.jit
    def train(seed):
        observations, _ = envs.reset(seed)
        keys = jax.random.split(jax.random.key(seed), steps)
        return jax.lax.scan(play_and_learn, (jnp.zeros((232, 5)), observations), keys)[1]

    accuracies, episodes = train(seed)
    accuracy = float(accuracies[-steps // 4 :].sum() / episodes[-steps // 4 :].sum())
    print(f"accuracy in the last quarter of {steps * GAMES:,} steps: {accuracy:.1%}")
    envs.close()
    return accuracy


if __name__ == "__main__":
    main()
