"""The shipped results are whole, are of today's recipe, and show what the docs claim."""

import dataclasses
import json
from pathlib import Path

import pytest

from endless_hero.models import CORES
from endless_hero.suite import SKILLS, TIERS, reference
from endless_hero.train.config import make_config
from endless_hero.train.studies.suite.comparing import compare, standings
from endless_hero.train.studies.suite.recipe import make_entry, make_trial

RELEASED = Path(__file__).parents[3] / "released/0.2.0/suite/trials"
SHIPPED = {(own.entry.name, own.entry.tier, own.entry.obs_type): own for own in reference()}
STANDARD = [own for (_, tier, _), own in SHIPPED.items() if tier == "standard"]


def test_every_core_has_quick_and_standard_and_two_have_pixels():
    vectors = {(name, tier, "vector") for name in CORES for tier in ("quick", "standard")}
    assert SHIPPED.keys() == vectors | {("gru", "quick", "rgb"), ("lru", "quick", "rgb")}


@pytest.mark.parametrize("key", SHIPPED, ids="-".join)
def test_it_has_every_seed_and_the_settings_that_suite_would_use(key):
    entrant, (name, tier, obs_type) = SHIPPED[key], key
    assert entrant.entry == make_entry(name, {}, tier, obs_type, None, None)
    for skill in SKILLS:
        assert tuple(entrant.climbs[skill]) == TIERS[tier].seeds and entrant.twins[skill]
        assert {run["steps"] for run in entrant.runs(skill)} == {TIERS[tier].steps}


@pytest.mark.parametrize("key", SHIPPED, ids="-".join)
def test_it_trains_with_just_the_settings_of_the_release_that_made_the_reference(key):
    (record,) = RELEASED.glob("delay-101-*/run.json")
    released, entry = json.loads(record.read_bytes())["config"], SHIPPED[key].entry
    # Settings that came later must have the values that change nothing.
    released |= {"weight_decay": 0.0, "credit": "action", **entry.settings}
    for skill in SKILLS.values():
        for twin in False, True:
            steps = 32_768 if twin else TIERS[entry.tier].steps
            config = make_config(make_trial(entry, skill, 101, twin, {"device": "cpu"}).settings)
            climb = {"twin": twin, "skill": skill.name, "obs_type": entry.obs_type, "steps": steps}
            assert dataclasses.asdict(config) == released | {
                "env": skill.env,
                "obs_type": entry.obs_type,
                "env_args": {} if entry.obs_type == "vector" else {"obs_size": 32},
                "options": skill.fixed | {"reveal": twin},
                "target": skill.sized(skill.sizes[0]),
                "curriculum": "endless_hero.train.jobs.climbs:make_climb",
                "curriculum_args": released["curriculum_args"] | climb,
                "last_action": skill.name == "search" and not twin,
                "steps": steps,
                "interim_steps": config.interim_steps,  # at which it plays 0 episodes
                "wandb": None,
                "wandb_group": None,
            }


@pytest.mark.parametrize("skill", SKILLS)
def test_mlp_reaches_nothing_and_is_flawless_on_the_twin(skill):
    mlp = SHIPPED["mlp", "standard", "vector"]
    assert mlp.reach(skill) == [0] * 5
    assert [run["twin"] for run in mlp.twins[skill].values()] == [1]


@pytest.mark.parametrize("skill", SKILLS.values(), ids=list(SKILLS))
def test_some_core_gets_past_the_first_rungs_and_none_reaches_the_top(skill):
    assert max(sorted(own.reach(skill.name))[2] for own in STANDARD) > skill.sizes[2]
    assert max(max(own.reach(skill.name)) for own in STANDARD) <= skill.sizes[-1] / 4


def test_different_cores_lead_and_the_filter_on_nothing_but_delay():
    rows = compare(STANDARD)
    leaders = {skill: standings(rows, skill)[0] for skill in SKILLS}
    assert len({name for names in leaders.values() for name in names}) >= 3
    assert {skill for skill, names in leaders.items() if "filter" in names} <= {"delay"}
