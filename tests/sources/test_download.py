import gzip
import hashlib
import random

import pytest

from docfuse.errors import UserError
from docfuse.sources import download
from docfuse.sources.download import fetch
from docfuse.sources.records import Download
from server import serving

CONTENT = gzip.compress(random.Random(1).randbytes(300_000))
SHA256 = hashlib.sha256(CONTENT).hexdigest()


@pytest.fixture
def server(tmp_path_factory, monkeypatch):
    monkeypatch.setattr(download, "_PAUSE_SECONDS", 0)
    monkeypatch.setenv("NETRC", "none")
    with serving(tmp_path_factory.mktemp("served")) as server:
        (server.folder / "corpus.gz").write_bytes(CONTENT)
        yield server


@pytest.fixture
def get(server, tmp_path):
    def get(mirror=None, **known):
        fetch(Download(url=f"{server.url}/corpus.gz", **known), tmp_path / "out", mirror, "my_corpus")
        return (tmp_path / "out").read_bytes()

    return get


def test_a_busy_server_is_asked_again(server, get):
    server.faults = [{"status": 503}, {"status": 429}]
    assert get(sha256=SHA256) == CONTENT


def test_a_cut_off_file_is_resumed_as_long_as_it_grows(server, get, tmp_path):
    server.faults = [{"cut": 30_000}] * 8
    assert get() == CONTENT
    assert [asked for _, asked in server.requests] == [None, *(f"bytes={30_000 * n}-" for n in range(1, 9))]
    assert [file.name for file in tmp_path.iterdir()] == ["out"]


@pytest.mark.parametrize("replaced", [False, True])
def test_a_later_job_resumes_unless_the_file_was_replaced(server, get, tmp_path, replaced):
    server.faults = [{"cut": 70_000}] + [{"status": 503}] * 5
    with pytest.raises(UserError, match="HTTP 503"):
        get()
    assert not (tmp_path / "out").exists()
    content = gzip.compress(random.Random(2).randbytes(200_000)) if replaced else CONTENT
    (server.folder / "corpus.gz").write_bytes(content)
    assert get() == content
    assert server.requests[-1][1] == "bytes=70000-"


def test_a_gzip_file_that_is_labelled_as_an_encoding_stays_as_it_is(server, get):
    server.faults = [{"headers": {"Content-Encoding": "gzip"}}]
    assert get(md5=hashlib.md5(CONTENT).hexdigest(), size=len(CONTENT)) == CONTENT


@pytest.mark.parametrize(
    ("fault", "known", "cause"),
    [
        ({"status": 404}, {}, "HTTP 404"),
        ({"status": 401}, {"login": "LAB"}, "LAB_USER and LAB_PASSWORD, or add its host to ~/.netrc"),
        ({"body": b"\n<!DOCTYPE html><p>Sign in"}, {}, "is a web page"),
        ({"body": b"Quota exceeded"}, {}, "is no .gz file"),
        ({"body": b""}, {}, "is empty"),
        ({"body": CONTENT[:99]}, {"size": len(CONTENT)}, "has 99 bytes"),
        ({"body": CONTENT[:99]}, {"sha256": SHA256}, "has sha256"),
        ({"body": CONTENT[:99]}, {"md5": "0" * 32}, "has md5"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_rotten_download_leaves_nothing_and_says_how_to_supply_the_file(server, get, tmp_path, fault, known, cause):
    server.faults = [fault]
    with pytest.raises(
        UserError, match=rf"my_corpus .*{cause}.* put corpus\.gz .* DOCFUSE_MIRROR.*data.my_corpus.path"
    ):
        get(**known)
    assert not list(tmp_path.iterdir())
    assert len(server.requests) == 1


@pytest.mark.parametrize("place", ["environment", "netrc"])
def test_a_login_is_sent_and_never_shown(server, get, monkeypatch, tmp_path_factory, place):
    if place == "netrc":
        (netrc := tmp_path_factory.mktemp("home") / "netrc").write_text("machine 127.0.0.1 login me password secret\n")
        monkeypatch.setenv("NETRC", str(netrc))
    else:
        monkeypatch.setenv("LAB_USER", "me")
        monkeypatch.setenv("LAB_PASSWORD", "secret")
    server.logins["/"] = b"me:another"
    with pytest.raises(UserError, match="valid login") as refusal:
        get(login="LAB")
    assert "secret" not in str(refusal.value)
    server.logins["/"] = b"me:secret"
    assert get(login="LAB") == CONTENT


def test_the_mirror_is_searched_by_name_and_checksum_first(server, get, tmp_path):
    for folder, content in (("a", gzip.compress(b"a namesake")), ("b/deep", CONTENT)):
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "corpus.gz").write_bytes(content)
    assert get(tmp_path, sha256=SHA256) == CONTENT
    assert not server.requests
