import functools

from endless_hero.models import CORES
from endless_hero.train.plugins import find, name_of


def core_with(gain):
    class Core:
        GAIN = gain

    return Core


def test_an_importable_class_is_named_by_its_module():
    assert name_of(CORES["gru"]).startswith("endless_hero.models.cores.gru:")
    assert find("model", name_of(CORES["gru"]), {}) is CORES["gru"]


def test_what_no_import_reaches_is_found_by_its_name_and_told_apart():
    factories = [core_with(1), core_with(2), lambda width: 0, functools.partial(CORES["gru"])]
    names = list(map(name_of, factories))
    assert [find("model", name, {}) for name in names] == factories
    assert list(map(name_of, factories)) == names
