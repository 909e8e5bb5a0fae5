"""Run the tests with the oldest version of each dependency that pyproject.toml allows.

Arguments are passed on to pytest. On Linux the oldest torch is a CUDA build of several gigabytes.
TorchRL is left out, since it needs a newer torch, and `make test` has its oldest version.
"""

import subprocess
import sys
import tomllib
import venv
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parent.parent
PLACE = REPOSITORY / "build" / "oldest"


def oldest_requirements() -> list[str]:
    project = tomllib.loads((REPOSITORY / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = [own for extra in project["optional-dependencies"].values() for own in extra]
    wanted = project["dependencies"] + extras
    return [own.replace(">=", "==") for own in wanted if not own.startswith("torchrl")]


if __name__ == "__main__":
    venv.create(PLACE, with_pip=True)
    python = [PLACE / "bin" / "python", "-m"]
    install = ["pip", "install", "--quiet", "--no-compile", "-e", ".", *oldest_requirements()]
    subprocess.run([*python, *install], cwd=REPOSITORY, check=True)
    tests = [*python, "pytest", "-k", "not torchrl", *sys.argv[1:]]
    sys.exit(subprocess.run(tests, cwd=REPOSITORY).returncode)
