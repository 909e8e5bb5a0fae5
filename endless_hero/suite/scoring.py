"""The reach of a policy as it stands, with no training and no budget."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from endless_hero.checks import check
from endless_hero.options import OBS_TYPES
from endless_hero.policy import Policy
from endless_hero.suite import protocol
from endless_hero.suite.exams import Examiner, PolicyMaker, policy_maker
from endless_hero.suite.results import NO_BUDGET, Entrant, Entry, Figures, open_folder, save_run
from endless_hero.suite.skills import Skill, find_skills

# An agent that is trained on one delay forgets the shorter ones, so these are all tried.
DELAYS_TRIED_ANYWAY = 64


def score(
    policy: Policy | type | None = None,
    *,
    make_policy: PolicyMaker | None = None,
    skills: Sequence[str] | None = None,
    seeds: Sequence[int] = (0,),
    obs_type: str = "vector",
    action_type: str = "multi_discrete",
    directory: str | Path | None = None,
    name: str = "policy",
) -> dict[str, Any]:
    """Examine a policy up each ladder until it fails. With `directory`, save it for `report`.

    The policy plays batches of 64 games that all start together. `make_policy(envs)` builds a
    new one for each such batch, and so does a class, such as a bot's.
    """
    maker, chosen = policy_maker(policy, make_policy), find_skills(skills)
    entrant = Entrant(Entry(name, NO_BUDGET, check("obs_type", obs_type, OBS_TYPES)))
    spaces = {**protocol.observing(entrant.entry.obs_type), "action_type": action_type}
    seeds = protocol.check_seeds(seeds)
    if directory is not None:
        open_folder(Path(directory))
    for skill in chosen:
        for seed in seeds:
            figures = _walk_up(skill, Examiner(skill, seed, **spaces), maker)
            entrant.add(skill.name, seed, figures)
            if directory is not None:
                save_run(Path(directory), entrant.entry, skill.name, seed, figures)
    return entrant.summary()


def _walk_up(skill: Skill, examiner: Examiner, make_policy: PolicyMaker) -> Figures:
    began, reach = time.process_time(), 0
    for size in skill.sizes:
        if examiner.examine(make_policy, size).passed:
            reach = size
        elif skill.name != "delay" or size >= DELAYS_TRIED_ANYWAY:
            break
    return {
        "reach": reach,
        "passes": [[0, reach]],
        **examiner.last_look(make_policy, reach or skill.sizes[0]),
        "steps": 0,
        "seconds": round(time.process_time() - began, 2),
    }
