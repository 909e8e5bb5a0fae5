"""A new learner. From this folder: endless-hero train blind-gru --algo my_learner:QuietPpo"""

from endless_hero.train import Ppo


class QuietPpo(Ppo):
    """PPO with a cost for large weights in the core."""

    def __init__(self, cost=1e-4):  # --algo-arg cost=0.001
        self.cost = cost

    def loss(self, batch):
        loss, metrics = super().loss(batch)
        size = sum(weight.square().sum() for weight in self.agent.core.parameters())
        return loss + self.cost * size, metrics | {"core_size": size}  # as learner/core_size
