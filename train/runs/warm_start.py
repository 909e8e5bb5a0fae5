"""`init_from`: what a new run takes from the run whose weights it starts with."""

import dataclasses
import hashlib
from collections.abc import Mapping
from typing import Any

from endless_hero.checks import UserError
from endless_hero.envs.registry import id_presets, is_duel_id, is_paper_id
from endless_hero.options import DEFAULT_OBS_SIZE
from endless_hero.storage.toml_files import blaming
from endless_hero.train.algorithms.networks import AnyAgent
from endless_hero.train.algorithms.transfer import Transfer
from endless_hero.train.config import lay_over, make_config
from endless_hero.train.config.parts import find_learner
from endless_hero.train.config.sources import with_preset
from endless_hero.train.folders.shipped import require_run
from endless_hero.train.folders.trust import note_named
from endless_hero.train.settings import TrainConfig

_NETWORK = ("encoder", "model", "model_args", "width")


def new_config(asked: Mapping[str, Any]) -> TrainConfig:
    """For a new run. With `init_from`, the source's env and network replace the recipe's."""
    note_named(asked := with_preset(asked))
    return make_config(lay_over(inherited_settings(asked), asked))


def inherited_settings(asked: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the source that its weights depend on."""
    if not asked.get("init_from"):
        return {}
    with blaming("init_from"):
        source = require_run(asked["init_from"]).config()
    env, algo = asked.get("env", source.env), asked.get("algo", source.algo)
    if find_learner(algo).network is not find_learner(source.algo).network:
        raise UserError(
            f"cannot start from {asked['init_from']}: {source.algo} trained it, "
            f"and {algo} has another kind of network"
        )
    settings = {"env": env, "algo": algo} | {name: getattr(source, name) for name in _NETWORK}
    if algo == source.algo:
        settings["algo_args"] = source.algo_args
    # An input that the source lacks can be added, so a recipe stays free to ask for it.
    settings |= {name: True for name in ("last_action", "last_reward") if getattr(source, name)}
    env_args = source.env_args if env == source.env else {}
    if source.task.is_ours and id_presets(env):
        settings["obs_type"] = _shaping(source)["obs_type"]
        names = ("action_type",) if is_paper_id(env) else ("action_type", "obs_size")
        env_args = env_args or {key: own for key, own in source.env_args.items() if key in names}
    return settings | {"env_args": env_args}


@dataclasses.dataclass(frozen=True)
class WarmStart:
    """Read once, as the source may still be training."""

    source: TrainConfig
    weights: Mapping[str, Any]
    origin: dict[str, Any]
    """Where the weights came from, for run.json."""

    @classmethod
    def read(cls, config: TrainConfig) -> "WarmStart | None":
        if not config.init_from:
            return None
        with blaming("init_from"):
            run = require_run(config.init_from)
            source, record, (weights, steps) = run.config(), run.record(), run.trained
        digest = hashlib.sha256()
        for name in sorted(weights):
            digest.update(name.encode() + weights[name].numpy().tobytes())
        origin = {
            "id": record["id"],
            "env": source.env,
            "steps": steps,
            "weights_sha256": digest.hexdigest(),
            "privileged": run.privileged,
            "init_from": source.init_from,
            "origin": record.get("origin"),
        }
        return cls(source, weights, origin)

    def load_into(self, network: AnyAgent, config: TrainConfig) -> None:
        old, new = _shaping(self.source), _shaping(config)
        transfer = Transfer(self.weights)
        if self.source.task.is_ours and config.task.is_ours:
            same_view = all(old.get(name) == new.get(name) for name in ("obs_type", "obs_size"))
            discrete = {own["action_type"] == "discrete" for own in (old, new)}
            transfer = Transfer(
                self.weights,
                gauges_differ=same_view and is_duel_id(self.source.env) != is_duel_id(config.env),
                buttons_may_differ=len(discrete) == 1,
                discrete=all(discrete),
            )
        try:
            network.load_state_dict(transfer.fitted_to(network.state_dict()))
        except UserError as error:
            changed = [name for name in old if old[name] != new.get(name, old[name])]
            causes = ", ".join(f"{name}={old[name]}" for name in changed)
            raise UserError(
                f"cannot start from {config.init_from}: {error}. "
                f"It was trained on {self.source.env}" + f", with {causes}" * bool(causes)
            ) from None


def _shaping(config: TrainConfig) -> dict[str, Any]:
    """The settings that decide the shapes of the weights."""
    settings = {name: getattr(config, name) for name in _NETWORK}
    if config.task.is_ours:
        given = config.env_args
        settings["obs_type"] = config.obs_type or given.get("obs_type", "rgb")
        settings["action_type"] = given.get("action_type", "multi_discrete")
        if settings["obs_type"] != "vector" and not is_paper_id(config.env):
            settings["obs_size"] = given.get("obs_size", DEFAULT_OBS_SIZE)
    return settings
