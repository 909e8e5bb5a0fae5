"""Settings from a preset or a TOML file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from endless_hero.checks import UserError, check_name, suggest
from endless_hero.storage.files import beside
from endless_hero.storage.formats import Format
from endless_hero.storage.toml_files import blaming, read_toml
from endless_hero.train.config.layers import check_settings, lay_over

CONFIG_FORMAT = Format()
PRESETS = {path.stem: path for path in sorted((Path(__file__).parent / "presets").glob("*.toml"))}


def read_source(source: str | Path) -> dict[str, Any]:
    """The settings in a preset or a TOML file."""
    path = PRESETS.get(str(source), Path(source))
    if not path.is_file():
        raise UserError(
            f"{str(source)!r} is neither a file nor a preset{suggest(source, PRESETS)}; "
            f"the presets are {', '.join(PRESETS)}"
        )
    settings = read_toml(path, CONFIG_FORMAT)
    with blaming(path):
        return with_preset(check_settings(settings))


def with_preset(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Laid over the preset that they name as `recipe`, if they do."""
    rest = {name: value for name, value in settings.items() if name != "recipe"}
    if "recipe" not in settings:
        return rest
    check_name("preset", settings["recipe"], PRESETS)
    return lay_over(read_source(settings["recipe"]), rest)


def read_layers(source: str | Path | None, settings: Mapping[str, Any]) -> dict[str, Any]:
    """All that a user asks for: a preset or a file, with these settings over it."""
    return lay_over({} if source is None else read_source(source), check_settings(settings))


def read_source_beside(folder: Path, name: str) -> dict[str, Any]:
    """As a file in `folder` names one: a preset, or a path from there."""
    path = beside(folder, name)
    return read_source(path if name not in PRESETS and path.is_file() else name)
