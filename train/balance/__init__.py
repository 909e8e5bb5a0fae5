"""Balance tests: whether difficulty rises smoothly, and whether skill beats chance."""

from endless_hero.train.balance.running import balance

__all__ = ["balance"]
