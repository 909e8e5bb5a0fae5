"""The learners that `algo` names. To add one, put its file here and give it a line below."""

from endless_hero.train.algorithms.dqn import Dqn, Rainbow
from endless_hero.train.algorithms.learner import Learner
from endless_hero.train.algorithms.ppo import A2c, Ppo
from endless_hero.train.algorithms.pqn import Pqn

LEARNERS: dict[str, type[Learner]] = {
    "ppo": Ppo,
    "a2c": A2c,
    "pqn": Pqn,
    "dqn": Dqn,
    "rainbow": Rainbow,
}
