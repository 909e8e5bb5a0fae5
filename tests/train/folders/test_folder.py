"""Holding a folder on a disk that has no flock, as on Lustre or NFS."""

import errno
import shutil
import socket

import pytest

from endless_hero.train.folders import folder


@pytest.mark.parametrize("cause", [errno.ENOSYS, errno.ENOLCK])
def test_the_folder_of_a_job_that_was_killed_on_another_node_is_taken_over(
    cause, tmp_path, monkeypatch
):
    def no_locks(*_):
        raise OSError(cause, "no locks")

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", no_locks)
    monkeypatch.setattr(folder, "LEASE_SECONDS", 1)
    monkeypatch.setattr(socket, "gethostname", lambda: "node-1")
    with folder.Folder(tmp_path / "run").claimed():
        killed = shutil.copytree(tmp_path / "run", tmp_path / "killed")
    assert b"node-1" in (killed / ".lease").read_bytes()
    monkeypatch.setattr(socket, "gethostname", lambda: "node-2")
    with folder.Folder(killed).claimed():
        assert b"node-2" in (killed / ".lease").read_bytes()
