"""From the recipe, presets, files and flags to a run's whole config."""

from endless_hero.train.config.layers import check_settings, lay_over
from endless_hero.train.config.parts import with_names
from endless_hero.train.config.resolving import make_config
from endless_hero.train.config.sources import PRESETS, read_source, read_source_beside

__all__ = [
    "PRESETS",
    "check_settings",
    "lay_over",
    "make_config",
    "read_source",
    "read_source_beside",
    "with_names",
]
