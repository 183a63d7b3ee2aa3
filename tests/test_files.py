"""Locks end with their process, and a file system without locks grants them."""

import errno
import fcntl
import subprocess
import sys

import pytest

from docfuse.files import try_lock

HOLD = """
import sys
from docfuse.files import try_lock
print(try_lock(stream := open(sys.argv[1], "a")), flush=True)
input()
"""


def test_a_lock_ends_with_its_process(tmp_path):
    command = [sys.executable, "-c", HOLD, tmp_path / "lock"]
    with (
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder,
        (tmp_path / "lock").open("a") as stream,
    ):
        assert holder.stdout.readline() == b"True\n"
        assert not try_lock(stream)
        holder.kill()
        assert try_lock(stream, wait=True)


@pytest.mark.parametrize("code", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_file_system_without_locks_grants_every_request(tmp_path, monkeypatch, code):
    def unsupported(*arguments):
        raise OSError(code, "no locks")

    monkeypatch.setattr(fcntl, "flock", unsupported)
    with (tmp_path / "lock").open("a") as first, (tmp_path / "lock").open("a") as second:
        assert try_lock(first) and try_lock(second)
