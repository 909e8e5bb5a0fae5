"""TorchRL sets how processes start, and JAX's threads do not survive a fork, so each runs apart."""

import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize("library", ["torchrl", "jax"])
def test_its_cases_pass(library):
    cases = Path(__file__).with_name(f"{library}_cases.py")
    command = [sys.executable, "-m", "pytest", "--quiet", "-p", "no:cacheprovider", cases]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
