"""The shipped results are whole, are of today's recipe, and show what the docs claim."""

import pytest

from endless_hero.models import CORES
from endless_hero.suite import SKILLS, TIERS, reference
from endless_hero.train.studies.suite.comparing import compare, standings
from endless_hero.train.studies.suite.recipe import make_entry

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
