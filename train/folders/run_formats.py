"""The formats of a run folder's files, with their migrations."""

import math
from typing import Any

from endless_hero.storage.formats import Document, Format

_TASKS = {"stages": None, "ranges": None}
_SUCCESS = _TASKS | {"metric": "accuracy", "success_at": None, "explore_share": 0.1}
_SETTINGS_OF_FORMAT_1: dict[str, Any] = {
    "training_options": {},
    "stop_at": None,
    "stop_figure": None,
    "interim_stages": 0,
    "init_from": None,
    "augmentation_weight": 0.0,
}
_EVEN = {"target_weight": 1.0}
_DEFAULTS_OF_FORMAT_1: dict[str, dict[str, dict[str, Any]]] = {
    "model": {
        "mlp": {"frames": 1},
        "gru": {"horizon": 5},
        "lstm": {"horizon": 5},
        "transformer": {"window": 32, "layers": 2, "heads": 4, "gating": False},
    },
    "curriculum": {
        "ladder": {
            **_TASKS,
            "metric": "accuracy",
            "promote_at": 0.6,
            "demote_at": 0.1,
            "window": 16,
            "patience": 256,
            "review_share": 0.2,
            "stall_episodes": 5_000,
            "on_stall": "advance",
            "stall_rule": "record",
        },
        "uniform": _TASKS,
        "linear": _TASKS,
        "adr": {
            "ranges": {
                "lanes": [3, 5],
                "bpm": [75, 200],
                "max_chord": [1, 3],
                "hidden_steps": [4, 12],
                "riff_length": [3, 10],
                "light_size": [6, 3],
                "light_distance": [5, 11],
            },
            "start": None,
            "metric": "accuracy",
            "widen_at": 0.8,
            "narrow_at": 0.1,
            "window": 32,
            "edge_share": 0.5,
        },
        "progress": _SUCCESS | _EVEN | {"fast_window": 16, "slow_window": 64},
        "learnability": _SUCCESS | _EVEN | {"window": 16},
        "plr": {
            **_TASKS,
            **_EVEN,
            "capacity": 1_000,
            "replay_share": 0.5,
            "temperature": 1.0,
            "staleness_share": 0.3,
            "seed_option": "song_seed",
        },
    },
}


def _name_every_argument(record: Document) -> Document:
    """Format 1 stored only those arguments of the core and the scheduler that were given."""
    config = _SETTINGS_OF_FORMAT_1 | record["config"]
    for part, defaults in _DEFAULTS_OF_FORMAT_1.items():
        config[f"{part}_args"] = defaults.get(config[part].lower(), {}) | config[f"{part}_args"]
    if config["curriculum"].lower() == "linear":
        config["curriculum_args"].setdefault("steps", max(1, config["steps"] // 2))
    return record | {"config": config, "moves": []}


def _name_muons_weights(checkpoint: Document) -> Document:
    """In format 1, Muon took every matrix that was at least `width` both ways, even a head."""
    weights, (_, muon) = checkpoint["agent"], checkpoint["optimizers"]
    width = weights["value.weight" if "value.weight" in weights else "by_action.weight"].shape[1]
    names = [name for name, own in weights.items() if own.ndim == 2 and min(own.shape) >= width]
    uses_muon = bool(muon["param_groups"][0]["params"])
    return checkpoint | {"muon_weights": names * uses_muon, "score": -math.inf}


def _name_settings_of_format_3(record: Document) -> Document:
    config = {"credit": "action", "weight_decay": 0.0} | record["config"]
    if config["curriculum"].lower() == "paced":
        config["curriculum_args"] = {"exams": False} | config["curriculum_args"]
    return record | {"config": config, "code": {}, "defaults": 1}


RUN_FORMAT = Format(_name_every_argument, _name_settings_of_format_3)
CHECKPOINT_FORMAT = Format(_name_muons_weights)
SUMMARY_FORMAT = Format()
