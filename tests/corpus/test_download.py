import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from docfuse.corpus.download import fetch
from docfuse.corpus.sources import Download
from docfuse.errors import UserError

CONTENT = b"the corpus\n"


@pytest.fixture
def server():
    """Answers each request with the next of `server.replies`: a status, a body and the length it claims."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body, length = self.server.replies.pop(0)
            self.send_response(status)
            self.send_header("Content-Length", str(length))
            self.end_headers()
            self.wfile.write(body)

    with HTTPServer(("127.0.0.1", 0), Handler) as httpd:
        url = f"http://127.0.0.1:{httpd.server_port}/corpus.txt"
        httpd.download = Download(url=url, sha256=hashlib.sha256(CONTENT).hexdigest())
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        yield httpd
        httpd.shutdown()


def test_a_busy_server_is_asked_again(server, tmp_path):
    server.replies = [(503, b"", 0), (200, CONTENT, len(CONTENT))]
    fetch(server.download, tmp_path / "out", None)
    assert (tmp_path / "out").read_bytes() == CONTENT


@pytest.mark.parametrize("reply", [(404, b"", 0), (401, b"", 0), (200, b"<html>", 6), (200, CONTENT[:4], len(CONTENT))])
def test_a_rotten_download_leaves_nothing_and_says_how_to_supply_the_file(server, tmp_path, reply):
    server.replies = [reply]
    with pytest.raises(UserError, match=r"put corpus\.txt .* DOCFUSE_MIRROR"):
        fetch(server.download, tmp_path / "out", None)
    assert not list(tmp_path.iterdir())


def test_the_mirror_is_searched_by_name_and_checksum_first(server, tmp_path):
    server.replies = [(404, b"", 0)]
    for folder, content in (("a", b"a namesake"), ("b/deep", CONTENT)):
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "corpus.txt").write_bytes(content)
    fetch(server.download, tmp_path / "out", tmp_path)
    assert (tmp_path / "out").read_bytes() == CONTENT
    assert server.replies
