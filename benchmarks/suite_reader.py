"""Does the suite measure memory? `reader` with a limit, beside the reach that the limit predicts.

    python benchmarks/suite_reader.py [MEMORY_STEPS...]

The prediction never runs the limited bot. It is the last rung on which the limit covers the
engine's own `memory_span` in 95% of the episodes of flawless play.
"""

import functools
import sys

from endless_hero import suite
from endless_hero.bots import Reader
from endless_hero.train.games import Task
from endless_hero.train.players.episodes import Seeds, play_episodes
from endless_hero.train.players.player import Player

EPISODES, SHARE = 128, 0.95


@functools.cache
def span(name: str, size: int) -> float:
    skill = suite.SKILLS[name]
    task = Task(skill.env, "vector", skill.options(size))
    player = Player("reader" if name == "search" else "oracle")  # an oracle would never search
    played = play_episodes(player, task, EPISODES, Seeds.unseen(0))
    return sorted(episode.figures["memory_span"] for episode in played)[int(SHARE * EPISODES)]


def predicted_reach(name: str, memory_steps: int) -> int:
    reach = 0
    for size in suite.SKILLS[name].sizes:
        if span(name, size) > memory_steps:
            break
        reach = size
    return reach


def measured_reach(name: str, memory_steps: int) -> int:
    limited = functools.partial(Reader, memory_steps=memory_steps)
    return suite.score(make_policy=limited, skills=[name])["skills"][name]["reach"][0]


if __name__ == "__main__":
    print("| `memory_steps` |", " | ".join(suite.SKILLS), "|")
    print("| ---: " * (1 + len(suite.SKILLS)) + "|")
    for limit in map(int, sys.argv[1:] or (8, 16, 32, 64)):
        cells = (
            f"{measured_reach(name, limit)} ({predicted_reach(name, limit)})"
            for name in suite.SKILLS
        )
        print(f"| {limit} |", " | ".join(cells), "|", flush=True)
