"""Real servers on loopback, in this process."""

import socket
import time
from contextlib import ExitStack
from functools import partial
from threading import Event, Thread

import deepl
import pytest
import requests

from docfuse import api
from docfuse.methods.running import Translator
from docfuse.search.requests import Translation
from docfuse.server.access import bound_socket
from docfuse.server.app import make_server
from docfuse.server.service import Service
from docfuse.server.worker import Worker
from docfuse.translation.pipeline import Pipeline


class Served:
    def __init__(self, system, key=None, most_bytes=10_000, most_requests=64, beam=2):
        self.worker = Worker(partial(Pipeline, system, api.BeamSettings(beam=beam)), most_requests)
        self._server, listening = make_server(Service(self.worker, most_bytes, key)), bound_socket("127.0.0.1", 0, key)
        listening.listen()
        self.address = listening.getsockname()
        self.url = f"http://127.0.0.1:{self.address[1]}"
        self.deepl = deepl.DeepLClient(key or "any", server_url=self.url)
        self._thread = Thread(target=self._server.run, args=([listening],), daemon=True)
        self._thread.start()

    def close(self):
        self._server.should_exit = True
        self._thread.join()

    def post(self, path="/v2/translate", **request):
        return requests.post(self.url + path, timeout=60, **request)

    def translate(self, text, **options):
        return self.deepl.translate_text(text, target_lang="DE", **options).text

    def send(self, text):
        """Send a request without waiting for its answer. Closing the socket is how a client goes away."""
        body, connection = f"text={text}&target_lang=DE", socket.create_connection(self.address)
        head = f"POST /v2/translate HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
        connection.sendall((head + body).encode())
        return connection

    def wait_for(self, count):
        """Wait until exactly so many requests are unanswered."""
        for _ in range(6000):
            if sum(not job.answer.done() for job in self.worker._jobs) == count:
                return
            time.sleep(0.005)
        pytest.fail(f"the queue never held {count} requests")


@pytest.fixture(scope="session")
def system(models):
    """A system that reads context, and takes every chance to change a draft."""
    return api.load_system(models["tm"], method={"kind": "revision", "caution": -1000})


@pytest.fixture
def serve(system, monkeypatch):
    monkeypatch.setattr(deepl.http_client, "max_network_retries", 0)
    monkeypatch.setattr(deepl.http_client, "min_connection_timeout", 300)
    with ExitStack() as stack:

        def start(system=system, **settings):
            stack.callback((served := Served(system, **settings)).close)
            return served

        yield start


@pytest.fixture
def served(serve, fake):
    return serve()


class Fake:
    """Stands in for the models. It writes `o` as `e`, fails at the word `crash`, and waits at the word `hold`."""

    def __init__(self):
        self.batches, self.done, self.holding, self.released = [], [], Event(), Event()

    @property
    def documents(self):
        return [list(request.source) for batch in self.batches for request in batch]

    def sentences(self, translator, requests):
        requests = list(requests)
        self.batches += [own] if (own := [request for request in requests if request.source]) else []
        for request in requests:
            yield [self._sentence(translator, source) for source in request.source[request.context :]]

    def _sentence(self, translator, source):
        if "hold" in source:
            self.holding.set()
            assert self.released.wait(60)
        if "crash" in source:
            raise ValueError(f"cannot translate {source}")
        self.done.append(source)
        if translator._progress:
            translator._progress(1)
        return Translation(self.write(source))

    def write(self, source):
        return source.replace("o", "e")


@pytest.fixture
def fake(monkeypatch):
    found = Fake()
    monkeypatch.setattr(Translator, "sentences", lambda translator, requests: found.sentences(translator, requests))
    yield found
    found.released.set()
