"""Import paths of earlier releases. They keep working, in programs and in pickles."""

import importlib
import sys
from collections.abc import Callable, Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

_PREFIX = "endless_hero."
# Each old module, and the modules that now hold what it held.
MOVED = {
    "batch": "simulation.batch",
    "bench": "envs.timing",
    "bots.reader": "modes.shared.minds modes.echo modes.mystery",
    "control": "envs.changing_options envs.masks",
    "crew": "simulation.threads",
    "duel.options": "options.duel",
    "engine.atomics": "engine.native.atomics",
    "engine.charts": "engine.rules.charts",
    "engine.compiled": "engine.native.compiled",
    "engine.intrinsics": "engine.native.intrinsics",
    "engine.look_pixels": "engine.draw.look_pixels",
    "engine.modes": "modes",
    "engine.modes.blind": "modes.blind",
    "engine.modes.echo": "modes.echo",
    "engine.modes.hero": "modes.hero",
    "engine.modes.mystery": "modes.mystery",
    "engine.modes.spotlight": "modes.spotlight",
    "engine.painters": "engine.draw.painters",
    "engine.palette": "engine.draw.palette",
    "engine.paper": "engine.rules.paper",
    "engine.paper_pixels": "engine.draw.paper_pixels",
    "engine.pixels": "engine.draw.pixels",
    "engine.riff_options": "modes.shared.riffs",
    "engine.scanlines": "engine.draw.scanlines",
    "engine.scoring": "engine.rules.scoring",
    "engine.screen": "engine.rules.screen",
    "engine.shares": "engine.work_sharing",
    "engine.song_play": "engine.rules.song_play",
    "engine.songs": "engine.rules.rows",
    "engine.sprites": "engine.draw.sprites",
    "engine.sustains": "engine.rules.sustains",
    "engine.vectors": "engine.draw.vectors",
    "env": "envs.single",
    "floors": "modes.shared.probing",
    "gym_hero.options": "simulation.paper_options",
    "info": "envs.info",
    "looks.art": "engine.draw.look_art",
    "models.mlp": "models.cores.mlp",
    "models.recurrent": "models.cores.gru models.cores.lstm",
    "models.transformer": "models.cores.transformer",
    "picture": "render.picture",
    "picture.backdrop": "render.backdrop",
    "picture.canvas": "render.canvas",
    "picture.highway": "render.highway",
    "picture.hud": "render.hud",
    "picture.pieces": "render.pieces",
    "plan": "simulation.episode_plans",
    "registry": "envs.registry",
    "rendering": "render.renderer",
    "reuse": "simulation.observation_buffer",
    "sb3": "envs.sb3",
    "shelf": "simulation.song_cache",
    "songs": "envs.export",
    "songs.export": "envs.export",
    "spaces": "envs.spaces options",
    "state": "simulation.state",
    "timetable": "simulation.timed_songs",
    "train.advantages": "train.algorithms.advantages",
    "train.agents": "train.algorithms.networks train.algorithms.spaces train.players.trained "
    "train.hardware.devices",
    "train.algorithms": "train.algorithms.dqn",
    "train.balance": "train.studies.balance",
    "train.balance.balance_file": "train.studies.balance.balance_file",
    "train.balance.chance": "train.studies.balance.chance",
    "train.balance.drift": "train.studies.balance.drift",
    "train.balance.judging": "train.studies.balance.judging",
    "train.balance.medians": "train.studies.balance.medians",
    "train.balance.panel": "train.studies.balance.panel",
    "train.balance.people": "train.studies.balance.people",
    "train.balance.report_plots": "train.studies.balance.report_plots",
    "train.balance.running": "train.studies.balance.running",
    "train.balance.spikes": "train.studies.balance.spikes",
    "train.balance.versions": "train.studies.balance.versions",
    "train.balance.wording": "train.studies.balance.wording",
    "train.config": "train.settings train.config.defaults train.config.sources",
    "train.curriculum": "train.runs.scheduling",
    "train.dqn": "train.algorithms.dqn",
    "train.duels.entrants": "train.players.entrants",
    "train.duels.round_robin": "train.studies.round_robin",
    "train.duels.runs": "train.players.trained",
    "train.evaluation": "train.players.evaluation train.players.episodes",
    "train.folders": "train.folders.folder",
    "train.generalization": "train.studies.generalization",
    "train.generalization.reporting": "train.studies.generalization.reporting",
    "train.generalization.running": "train.studies.generalization.running",
    "train.generalization.scores": "train.studies.generalization.scores",
    "train.interim": "train.runs.interim",
    "train.intervals": "train.reports.statistics",
    "train.learner": "train.algorithms.learner",
    "train.means": "train.figures",
    "train.memory_profile": "train.studies.memory_profile",
    "train.muon": "train.algorithms.muon",
    "train.outputs": "storage.files",
    "train.players": "train.players.player",
    "train.plots": "train.reports.plots",
    "train.ppo": "train.algorithms.ppo",
    "train.progress": "train.runs.progress",
    "train.ranks": "train.hardware.ranks",
    "train.replay": "train.algorithms.replay_buffer",
    "train.replay_scores": "train.players.replay_scores",
    "train.rival": "train.players.rival",
    "train.rollout": "train.runs.collector train.algorithms.rollout",
    "train.run_folder": "train.folders.run_folder train.folders.run_formats",
    "train.session": "train.runs.session",
    "train.summary": "train.runs.summary",
    "train.sweeps": "train.studies.sweeps",
    "train.sweeps.axes": "train.studies.sweeps.axes",
    "train.sweeps.local_workers": "train.jobs.local_workers",
    "train.sweeps.ray_workers": "train.jobs.ray_workers",
    "train.sweeps.report_plots": "train.studies.sweeps.report_plots",
    "train.sweeps.reporting": "train.studies.sweeps.reporting",
    "train.sweeps.results": "train.studies.sweeps.results",
    "train.sweeps.running": "train.studies.sweeps.running",
    "train.sweeps.sweep_file": "train.studies.sweeps.sweep_file",
    "train.sweeps.sweep_folder": "train.studies.sweeps.sweep_folder",
    "train.sweeps.trials": "train.jobs.trials",
    "train.tables": "train.reports.tables",
    "train.toml_files": "storage.toml_files",
    "train.tracking": "train.runs.tracking",
    "train.trainer": "train.runs.trainer",
    "train.variations": "train.players.variations",
    "train.watching": "train.players.watching",
    "vector_env": "envs.vector",
    "window": "render.window",
}
RENAMED = {
    "bots.reader._EchoMind": "EchoMind",
    "bots.reader._MysteryMind": "MysteryMind",
    "bots.reader._SongMind": "SongMind",
    "crew.Crew": "ThreadTeam",
    "plan.Plan": "EpisodePlan",
    "reuse.Reused": "ObservationBuffer",
    "shelf.Pick": "SongChoice",
    "shelf.Shelf": "SongCache",
    "timetable.Timetable": "TimedSong",
    "timetable.timetable": "timed_song",
}


def forward(module: str) -> Callable[[str], Any]:
    """A `__getattr__` that finds what a module used to hold, submodules included."""
    old = f"{module}.".removeprefix(_PREFIX)

    def find(name: str) -> Any:
        if old + name in MOVED:
            return importlib.import_module(_PREFIX + old + name)
        if name == "__all__" or not name.startswith("__"):
            for place in MOVED.get(old[:-1], "").split():
                home, now = importlib.import_module(_PREFIX + place), RENAMED.get(old + name, name)
                if name == "__all__" and not hasattr(home, name):
                    return [own for own in vars(home) if not own.startswith("_")]
                if hasattr(home, now):
                    return getattr(home, now)
        raise AttributeError(f"module {module!r} has no attribute {name!r}")

    return find


class _OldModules(MetaPathFinder, Loader):
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if not name.startswith(_PREFIX) or name.removeprefix(_PREFIX) not in MOVED:
            return None
        # One that still exists calls `forward` itself. A folder of stale bytecode does not count.
        real = PathFinder.find_spec(name, path)
        return None if real and real.origin else ModuleSpec(name, self, is_package=True)

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = forward(module.__name__)


def install() -> None:
    sys.meta_path.insert(0, _OldModules())
