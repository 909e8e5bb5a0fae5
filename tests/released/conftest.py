import json
import shutil
from pathlib import Path

import pytest

EXPECTED = {
    path.parent: json.loads(path.read_bytes())
    for path in sorted(Path(__file__).parent.glob("*/expected.json"))
}


def pytest_generate_tests(metafunc):
    """A test runs for each release. With the mark `stored(KEY)` it runs only for those that stored
    such a thing, and once for each of them if it takes a `name`."""
    if "expected" not in metafunc.fixturenames:
        return
    mark = metafunc.definition.get_closest_marker("stored")
    releases = [path for path in EXPECTED if not mark or mark.args[0] in EXPECTED[path]]
    if "name" in metafunc.fixturenames:
        cases = [(path, name) for path in releases for name in EXPECTED[path][mark.args[0]]]
        ids = [f"{path.name}-{name}" for path, name in cases]
        metafunc.parametrize(("expected", "name"), cases, indirect=["expected"], ids=ids)
    else:
        metafunc.parametrize("expected", releases, indirect=True, ids=lambda path: path.name)


@pytest.fixture
def expected(request, tmp_path, monkeypatch):
    """What a release made of its stored files. The working folder has a copy of them."""
    is_small = "name" in request.fixturenames  # one env or run, and copying would outlast it
    for part in ("envs", "runs") if is_small else ("",):
        shutil.copytree(request.param / part, tmp_path / "stored" / part)
    monkeypatch.chdir(tmp_path / "stored")
    return EXPECTED[request.param]
