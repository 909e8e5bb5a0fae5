"""Every -v0 is pinned. Changed rules or observations need a new version, with the old one kept."""

import hashlib
import json
import random
from pathlib import Path

import numpy as np
import pytest
from play import IDS, OBS_TYPES, make, sloppy

GOLDEN = Path(__file__).with_name("golden.json")
INFO_KEYS = [
    "hits",
    "score",
    "progress",
    "ground_truth_known",
    "song_seed",
    "misses",
    "wrong",
    "best_streak",
    "success",
    "notes",
    "memory_span",
]


def fingerprints(env_id):
    """The rules apart from each observation type, so that a failure says which one changed."""
    digests = {name: hashlib.sha256() for name in ("rules", *OBS_TYPES)}
    for obs_type in OBS_TYPES:
        env, rng = make(env_id, obs_type=obs_type), random.Random(0)
        options = {
            "difficulty": ["easy", "medium", "hard", "expert"],
            "reveal": [False, False, True],
            "max_steps": 400,
        }
        observation, info = env.reset(seed=2026, options=options)
        for _ in range(3000):
            observation, *outcome, info = env.step(sloppy(info, rng, slips=0.02))
            figures = [
                outcome,
                [info.get(key) for key in INFO_KEYS],
                round(info.get("memory_bits", 0), 6),
            ]
            digests["rules"].update(json.dumps([*figures, info["ground_truth"].tolist()]).encode())
            digests[obs_type].update(observation.tobytes())
            if np.any(outcome[1:]):
                observation, info = env.reset()
                digests[obs_type].update(observation.tobytes())
    return {name: digest.hexdigest()[:16] for name, digest in digests.items()}


@pytest.mark.parametrize("env_id", IDS)
def test_the_golden_trajectory_is_unchanged(env_id):
    assert fingerprints(env_id) == json.loads(GOLDEN.read_text())[env_id]
