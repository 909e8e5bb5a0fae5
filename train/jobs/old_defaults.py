"""A migration: a study that began under release 0.2.0's defaults goes on under them."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

from endless_hero.checks import UserError
from endless_hero.curricula.routes import plan_route
from endless_hero.envs.registry import id_presets, is_duel_id, is_paper_id
from endless_hero.train.folders.run_folder import DEFAULTS, RunFolder
from endless_hero.train.folders.run_formats import RUN_FORMAT, old_defaults, with_old_arguments
from endless_hero.train.folders.trust import CODE_KEYS, require_trust
from endless_hero.train.games import Task
from endless_hero.train.jobs.trial_folder import TrialFolder
from endless_hero.train.jobs.trials import Trial

Settings = dict[str, Any]
_WHERE = ("device", "wandb", "wandb_project", "wandb_group")
# All that the old recipe `memory` went by, besides the core.
_GAME = ("env", "env_args", "options", "training_options", "target", "obs_type")
_READ_BY_MEMORY = (*_GAME, "recipe", "algo", "curriculum", "curriculum_args", "init_from")
_LONGEST_SEGMENT = 128


def as_begun(trials: Sequence[Trial], folder: TrialFolder, is_old: bool = False) -> list[Trial]:
    """With whole configs, if the study is old. The caller has noted the code that they name."""
    runs = {
        trial.id: run.record()
        for trial in trials
        if trial.kind == "train" and trial.asked is None
        if (run := RunFolder(folder.trial_path(trial))).record_path.exists()
    }
    if not is_old and all(record["defaults"] == DEFAULTS for record in runs.values()):
        return list(trials)
    begun = [(trial.settings, runs[trial.id]["config"]) for trial in trials if trial.id in runs]

    def pinned(trial: Trial) -> Trial:
        require_trust(asked := trial.settings, CODE_KEYS, folder.path)
        config = runs[trial.id]["config"] if trial.id in runs else _whole(asked, begun)
        if config is None:
            raise UserError(
                f"{folder.path} began under the preset `memory` of release 0.2.0, and has no run "
                f"to tell how {trial} would have trained: leave such trials out, finish it with "
                "that release, or choose another --dir"
            )
        require_trust(config, CODE_KEYS, folder.path)
        where = {name: asked.get(name) for name in _WHERE} | {"device": trial.device}
        return dataclasses.replace(trial, settings=config | where, name=trial.id, asked=asked)

    return [pinned(trial) if trial.kind == "train" else trial for trial in trials]


def _whole(asked: Settings, begun: Sequence[tuple[Settings, Settings]]) -> Settings | None:
    from endless_hero.train.runs.warm_start import inherited_settings

    old, named = old_defaults(), inherited_settings(asked) | asked
    env = named.get("env", old["settings"]["env"])
    kind = "paper" if is_paper_id(env) else "duel" if is_duel_id(env) else "ours"
    config = old["settings"] | old["env"][kind if id_presets(env) else "foreign"]
    config |= old["algo"].get(named.get("algo"), {}) | named
    if "recipe" in asked:
        found = (_like(asked, *sibling, old["model_args"]) for sibling in begun)
        if (config := next(filter(None, found), None)) is None:
            return None
    config = with_old_arguments(config)
    if config["curriculum"].lower() == "paced":
        config |= _aim_paced(config)
    return RUN_FORMAT.migrate({"config": config}, 2)["config"]


def _like(
    asked: Settings, theirs: Settings, config: Settings, cores: Mapping[str, Settings]
) -> Settings | None:
    """What `memory` would give, going by a run for which it worked out the same."""
    same_core = all(asked.get(key) == theirs.get(key) for key in ("model", "model_args"))
    reach = config["rollout_steps"]
    if (
        any(asked.get(key) != theirs.get(key) for key in _READ_BY_MEMORY)
        or theirs.keys() - asked.keys() - {"model_args"}
        or not (same_core or ("rollout_steps" not in theirs and reach < _LONGEST_SEGMENT))
    ):
        return None
    own = asked.keys() - {*_READ_BY_MEMORY, "model_args"}
    config = config | {key: asked[key] for key in own}
    if not same_core:
        sized = cores.get(config["model"].lower(), {}).keys() & {"window", "horizon"}
        config["model_args"] = dict.fromkeys(sized, reach) | asked.get("model_args", {})
    return config


def _aim_paced(config: Settings) -> Settings:
    arguments, options = config["curriculum_args"], config["options"]
    target = arguments["target"] or config["target"]
    task, eased = Task(config["env"], None, options | target, config["env_args"]), {}
    if task.is_ours and arguments["ranges"] is None and arguments["stages"] is None:
        eased = {name: options[name] for name in plan_route(task.named).rungs[0] if name in options}
    return {
        "options": {name: own for name, own in options.items() if name not in eased | target},
        "target": eased | config["target"] if config["target"] else {},
        "curriculum_args": arguments | {"target": eased | target},
    }
