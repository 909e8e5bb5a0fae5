"""Whole runs on a stand-in accelerator, in a process of their own."""

import subprocess
import sys

import torch
from toys import CHILD_ENV, CORES, SMALL

RUN = SMALL | {"device": "fake:0", "steps": 16, "rollout_steps": 4, "curriculum_args": {}}
RUN |= {"options": {"max_steps": 3}, "eval_episodes": 1, "interim_episodes": 0}
CPU = torch.device("cpu")
PICTURES = {"obs_type": "rgb", "env_args": {"obs_size": 32}}
CASES = {
    **{name: {"model": model, "model_args": args} for name, (model, args) in CORES.items()},
    "endless": {"recipe": "endless", "last_action": True, "ground_truth_weight": 1.0},
    "pqn": {"algo": "pqn", "last_reward": True},
    "pictures": PICTURES | {"augmentation_weight": 0.1, "reconstruction_weight": 0.1},
    "rainbow": {"algo": "rainbow", "algo_args": {"warm_up_steps": 8, "batch_size": 4}},
    "pendulum": {"env": "Pendulum-v1", "obs_type": None, "options": {}, "eval_episodes": 0},
}


def test_every_core_and_learner_trains_and_resumes_with_no_tensor_on_the_wrong_device(tmp_path):
    printed = subprocess.check_output([sys.executable, __file__], cwd=tmp_path, env=CHILD_ENV)
    assert printed.decode().split() == ["guarded", *CASES]


if __name__ == "__main__":
    import pytest
    import stand_in_device

    from endless_hero.train import train
    from endless_hero.train.hardware import torch_state
    from endless_hero.train.runs import dashboard

    with pytest.raises(RuntimeError, match="two devices"):
        torch.ones(2, device=stand_in_device.DEVICE) + torch.ones(2)
    print("guarded")
    dashboard.learning_curve = lambda *_: b""
    seeded = torch_state._seeded  # torch has no generators for such a device
    torch_state._seeded = lambda seed, device: seeded(seed, CPU) * len({CPU, device})
    for name in sys.argv[1:] or CASES:
        settings = RUN | CASES[name]
        train(run_dir=name, **settings | {"eval_episodes": 0})
        again = train(run_dir=name, resume=True, steps=32, eval_episodes=settings["eval_episodes"])
        assert again["steps"] == 32
        print(name)
