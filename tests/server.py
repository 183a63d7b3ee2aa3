"""A file server on loopback, with ranges, logins, scripted faults, and a little of Hugging Face's API."""

import base64
import hashlib
import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

COMMIT = "0" * 40


class _Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self._answer(with_body=False)

    def do_GET(self):
        self._answer(with_body=True)

    def log_message(self, *arguments):
        pass

    def _answer(self, with_body):
        self.server.requests.append((self.path, self.headers.get("Range")))
        status, body, headers = self._reply()
        fault = self.server.faults.pop(0) if self.server.faults else {}
        body = fault.get("body", body)
        self.send_response(fault.get("status", status))
        for name, value in {
            "Content-Length": len(body),
            "X-Repo-Commit": COMMIT,
            **headers,
            **fault.get("headers", {}),
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        if with_body:
            self.wfile.write(body[: fault.get("cut")])

    def _reply(self):
        path = unquote(urlsplit(self.path).path)
        for start, login in self.server.logins.items():
            if path.startswith(start) and self.headers["Authorization"] != f"Basic {base64.b64encode(login).decode()}":
                return 401, b"", {}
        if model := re.fullmatch(r"/api/models/([^/]+/[^/]+)(/revision/\w+)?", path):
            folder = self.server.folder / model[1]
            files = [{"rfilename": str(file.relative_to(folder))} for file in folder.rglob("*") if file.is_file()]
            return 200, json.dumps({"id": model[1], "sha": COMMIT, "siblings": files}).encode(), {}
        file = self.server.folder / re.sub(r"^/([^/]+/[^/]+)/resolve/\w+", r"/\1", path)[1:]
        if not file.is_file():
            return 404, b"", {"X-Error-Code": "EntryNotFound"}
        body = file.read_bytes()
        headers = {"ETag": f'"{hashlib.sha256(body).hexdigest()}"'}
        start = re.fullmatch(r"bytes=(\d+)-", self.headers["Range"] or "")
        if not start or self.headers["If-Range"] not in (None, headers["ETag"]):
            return 200, body, headers
        if int(start[1]) >= len(body):
            return 416, b"", headers
        return 206, body[int(start[1]) :], {**headers, "Content-Range": f"bytes {start[1]}-{len(body) - 1}/{len(body)}"}


@contextmanager
def serving(folder):
    """Each of `server.faults` spoils one reply, by its `status`, `body`, `headers` or a `cut` after so many bytes."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.folder, server.faults, server.logins, server.requests = folder, [], {}, []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
