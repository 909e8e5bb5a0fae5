"""The classes that released pickles of envs name at a place where they no longer are."""

import pkgutil
import sys
from types import ModuleType
from typing import Any

# By old module, each class's old name and its place now.
OLD_PLACES = {
    "batch": {"Batch": "simulation.batch:Batch"},
    "crew": {"Crew": "simulation.threads:ThreadTeam"},
    "env": {"HeroEnv": "envs.single:HeroEnv"},
    "info": {"ReportSupply": "envs.info:ReportSupply", "SingleReport": "envs.info:SingleReport"},
    "models.mlp": {"Mlp": "models:Mlp"},
    "models.recurrent": {"Gru": "models:Gru", "Lstm": "models:Lstm"},
    "models.transformer": {
        name: f"models.cores.transformer:{name}" for name in ("Transformer", "Block", "Gate")
    },
    "plan": {"Plan": "simulation.episode_plans:EpisodePlan"},
    "rendering": {"Renderer": "render.renderer:Renderer"},
    "reuse": {"Reused": "simulation.observation_buffer:ObservationBuffer"},
    "sb3": {"HeroVecEnv": "envs.sb3:HeroVecEnv"},
    "shelf": {
        "Pick": "simulation.song_cache:SongChoice",
        "Shelf": "simulation.song_cache:SongCache",
    },
    "spaces": {"ActionReader": "envs.spaces:ActionReader"},
    "timetable": {"timetable": "simulation.timed_songs:timed_song"},
    "train.agents": {"ActionCoder": "train.algorithms.spaces:ActionCoder"},
    "train.duels.entrants": {
        "Seated": "train.players.entrants:Seated",
        "_Seat": "train.players.entrants:_Seat",
    },
    "train.duels.runs": {"RunPolicy": "train.players.trained:FirstReleaseOpponent"},
    "vector_env": {"HeroVectorEnv": "envs.vector:HeroVectorEnv"},
}


class _OldModule(ModuleType):
    def __getattr__(self, name: str) -> Any:
        places = OLD_PLACES[self.__name__.removeprefix("endless_hero.")]
        if name not in places:
            raise AttributeError(f"module {self.__name__!r} has no attribute {name!r}")
        return pkgutil.resolve_name(f"endless_hero.{places[name]}")


def register_old_modules() -> None:
    """`pickle.load` takes no table of names. It only looks in `sys.modules`."""
    for old in OLD_PLACES:
        sys.modules[f"endless_hero.{old}"] = _OldModule(f"endless_hero.{old}")
