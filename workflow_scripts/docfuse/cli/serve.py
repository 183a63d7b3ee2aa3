"""Translate over HTTP, with DeepL's and LibreTranslate's protocols and a page for the browser."""

import argparse
import os
import sys
from functools import partial

from docfuse.cli import options
from docfuse.errors import UserError
from docfuse.formats.segments import Segment


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"'{text}' is not a port from 0 to 65535")
    return int(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_translating(parser)
    group = parser.add_argument_group("the server")
    group.add_argument("--host", default="127.0.0.1", help="default: 127.0.0.1; any but loopback needs an API key")
    group.add_argument("--port", type=_port, default=5000, help="default: 5000; 0 takes a free one")
    group.add_argument("--api-key", metavar="KEY", help="better set DOCFUSE_API_KEY, which other users cannot see")
    group.add_argument(
        "--max-bytes", type=options.positive, default=128 * 1024, metavar="N", help="of a request (default: 131072)"
    )
    group.add_argument(
        "--max-queue", type=options.positive, default=64, metavar="N", help="unanswered requests (default: 64)"
    )


def run(given: argparse.Namespace) -> None:
    from docfuse.server.access import KEY_VARIABLE, bound_socket
    from docfuse.server.app import make_server
    from docfuse.server.service import Service
    from docfuse.server.worker import Worker

    options.languages(given)
    key = (given.api_key or os.environ.get(KEY_VARIABLE, "")).strip()
    if not (key.isascii() and key.isprintable()):
        raise UserError("the API key must be printable ASCII, since clients send it in a header")
    with bound_socket(
        given.host, given.port, key
    ) as socket:  # before the models, so that a mistake is reported at once
        worker = Worker(partial(options.pipeline, given, options.system(given)), given.max_queue)
        worker.submit([[Segment(["Hello."])]]).result()  # loads what the system needs only once it translates
        service = Service(worker, given.max_bytes, key)
        server = make_server(service)
        socket.listen()
        host, port = socket.getsockname()[:2]
        url = f"http://{f'[{host}]' if ':' in host else host}:{port}"
        print(
            f"docfuse: translating {service.source.name} to {service.target.name} at {url}", file=sys.stderr, flush=True
        )
        try:
            server.run([socket])
        except KeyboardInterrupt:
            os._exit(130)  # an ordinary exit would wait for a batch whose clients have been sent away
