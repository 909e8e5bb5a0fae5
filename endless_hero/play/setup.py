"""What the menu chooses: the options and the seed of the next game."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from endless_hero.checks import check
from endless_hero.envs.registry import DUEL_IDS, ENV_IDS
from endless_hero.options import OPTIONS, SONG_MODES, named_options
from endless_hero.replay import SEEDS, make_env
from endless_hero.simulation.episode_plans import make_plan

STEPS_PER_SECOND = 60


@dataclass(frozen=True)
class Setup:
    options: Mapping[str, Any]  # with `mode` and `endless`, which stand for the id
    seed: int

    @classmethod
    def of(cls, env: str, options: Mapping[str, Any], seed: int) -> "Setup":
        named = {"steps_per_second": STEPS_PER_SECOND, **(ENV_IDS | DUEL_IDS)[env]}
        given = named_options(options)
        return cls(named | given, check("seed", seed, SEEDS))

    def __getitem__(self, name: str) -> Any:
        return self.options.get(name, OPTIONS[name]["default"])

    @property
    def takes_songs(self) -> bool:
        """If not, the menu's song waits for another mode."""
        return isinstance(self["mode"], tuple) or self["mode"] in SONG_MODES

    def check(self) -> None:
        make_plan({}, self.options)

    def changed(self, **options: Any) -> "Setup":
        named = {**self.options, **options}
        kept = {name: value for name, value in named.items() if value is not None}
        return dataclasses.replace(self, options=kept)

    @property
    def shown_seed(self) -> int:
        """The seed that decides the song: a named `song_seed` takes the place of the other."""
        return self["song_seed"] if isinstance(self["song_seed"], int) else self.seed

    def reseeded(self, seed: int) -> "Setup":
        seed = min(max(seed, SEEDS.low), SEEDS.high)
        if isinstance(self["song_seed"], int):
            return self.changed(song_seed=seed)
        return dataclasses.replace(self, seed=seed)

    def drawn(self) -> tuple[str, dict[str, Any]]:
        """The id and the options of the game that this seed gives, with each list drawn from."""
        named = (self if self.takes_songs else self.changed(song=None)).options
        game = make_env("Hero-v0", named)
        _, info = game.reset(seed=self.seed)
        options = {
            name: info.get(name, value) if isinstance(value, tuple) else value
            for name, value in named.items()
        }
        if game.song:
            options["song"] = str(game.song.path)
        presets = {name: options.pop(name) for name in ("mode", "endless")}
        return next(env for env in ENV_IDS if ENV_IDS[env] == presets), options
