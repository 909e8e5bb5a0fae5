"""Make suite folders the package's reference results: python tools/store_reference.py DIR...

Only whole results of built-in cores under the plain recipe are taken. The README's radar is then
drawn again, and `make docs` rewrites the tables.
"""

import dataclasses
import json
import sys
from pathlib import Path

from endless_hero.suite import NAME, SKILLS, TIERS, reference
from endless_hero.suite.results import REFERENCE_FORMAT, Entrant, read_entrants
from endless_hero.train.studies.suite.comparing import compare
from endless_hero.train.studies.suite.figures import radar
from endless_hero.train.studies.suite.recipe import CORE_ARGUMENTS, make_entry

ROOT = Path(__file__).resolve().parent.parent
FOLDER, RADAR = ROOT / "endless_hero/suite/reference", ROOT / "docs/media/suite-radar.png"


def is_whole(entrant: Entrant) -> bool:
    name, tier, obs_type, _ = dataclasses.astuple(entrant.entry)
    if name not in CORE_ARGUMENTS or tier not in TIERS:
        return False
    if entrant.failures:
        return False
    return entrant.entry == make_entry(name, {}, tier, obs_type, None, None) and all(
        entrant.climbs.get(skill, {}).keys() == set(TIERS[tier].seeds) and skill in entrant.twins
        for skill in SKILLS
    )


def as_text(entrant: Entrant) -> str:
    """One run a line, so that a diff shows which changed."""
    head = REFERENCE_FORMAT.stamp({"suite": NAME, "entry": dataclasses.asdict(entrant.entry)})
    runs = [
        json.dumps({"skill": skill, "seed": seed, "figures": figures})
        for kind in (entrant.climbs, entrant.twins)
        for skill in SKILLS
        for seed, figures in sorted(kind[skill].items())
    ]
    return json.dumps(head)[:-1] + ', "runs": [\n' + ",\n".join(runs) + "\n]}\n"


if __name__ == "__main__":
    for own in read_entrants(map(Path, sys.argv[1:])):
        file_name = f"{own.entry.name}-{own.entry.tier}-{own.entry.obs_type}.json"
        if is_whole(own):
            (FOLDER / file_name).write_text(as_text(own), encoding="utf-8")
        print(file_name, "stored" if is_whole(own) else "left out: not whole, or not the recipe")
    standard = [own for own in reference() if own.entry.tier == "standard"]
    RADAR.write_bytes(radar(compare(standard)).render())
