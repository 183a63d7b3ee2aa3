"""`docfuse serve` with many clients at once: errors, answers against those to one client, and throughput.

Any further options are the server's. Without any, it serves the preset en-de with t5-small.
"""

import argparse
import os
import random
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import product
from pathlib import Path

import requests

from docfuse.cli.options import positive
from docfuse.files import write_json

OUTPUT = Path("results/benchmarks/serve.json")
SYSTEM = ["--preset", "en-de", "--tm", "google-t5/t5-small"]

_PEOPLE = ["I", "We", "My brother", "Our neighbours", "The new manager"]
_DEEDS = ["bought a", "ordered a new", "found an old", "borrowed a small"]
_THINGS = ["lamp", "table", "bicycle", "camera", "book", "key", "jacket", "computer"]
_OPENINGS = ["It", "Unfortunately it", "Everyone says that it", "I think it", "After two weeks it", "To be honest, it"]
_VERDICTS = ["was broken", "looked very good", "was too heavy", "stood in the kitchen", "cost too much", "got lost"]
_ENDINGS = ["", " again", " as well", " in the end", ", as we had feared"]


def texts(count: int) -> list[str]:
    """Texts of two sentences, with a pronoun in the second. No sentence is repeated, since a batch would merge them."""
    first = [f"{who} {did} {what}." for who, did, what in product(_PEOPLE, _DEEDS, _THINGS)]
    second = [f"{opening} {verdict}{end}." for opening, verdict, end in product(_OPENINGS, _VERDICTS, _ENDINGS)]
    if count > len(first):
        sys.exit(f"there are only {len(first)} texts")
    rng = random.Random(1)
    return list(map(" ".join, zip(rng.sample(first, count), rng.sample(second, count), strict=True)))


@contextmanager
def serving(options: Sequence[str]) -> Iterator[str]:
    """Start a server, and yield its URL."""
    command = [sys.executable, "-m", "docfuse", "serve", *options, "--port", "0"]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, env=os.environ | {"DOCFUSE_API_KEY": ""}
    ) as server:
        assert server.stderr
        try:
            for line in server.stderr:
                print(line, end="", file=sys.stderr)
                if line.startswith("docfuse: translating"):
                    break
            else:
                sys.exit("the server did not start")
            # Its later lines are passed on too, so that it never waits for a full pipe.
            ThreadPoolExecutor(1).submit(sys.stderr.writelines, server.stderr)
            yield line.split()[-1]
        finally:
            server.terminate()


def translate(url: str, target: str, text: str) -> str | None:
    """The translation, or None after any error."""
    try:
        answer = requests.post(f"{url}/v2/translate", json={"text": [text], "target_lang": target}, timeout=600)
    except requests.RequestException:
        return None
    return answer.json()["translations"][0]["text"] if answer.ok else None


def timed(url: str, sources: Sequence[str], clients: int) -> tuple[list[str | None], float]:
    """The answers, and the requests a second. Each client sends its next request once it has an answer."""
    target = requests.get(f"{url}/v2/languages", {"type": "target"}, timeout=600).json()[0]["language"]
    with ThreadPoolExecutor(clients) as pool:
        start = time.perf_counter()
        answers = list(pool.map(partial(translate, url, target), sources))
        return answers, len(sources) / (time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--clients", type=positive, default=16)
    parser.add_argument("--requests", type=positive, default=128)
    given, options = parser.parse_known_args()
    sources = texts(given.requests)
    with serving(options or SYSTEM) as url:
        timed(url, ["She sold her car. It was old."], 1)  # loads the word lists
        (alone, one), (together, many) = (timed(url, sources, clients) for clients in (1, given.clients))
    errors = [*alone, *together].count(None)
    different = [answers for answers in zip(sources, alone, together, strict=True) if answers[1] != answers[2]]
    speeds = {"one_client": one, "all_clients": many}
    record = {"options": options or SYSTEM, "errors": errors, "different": different, "requests_a_second": speeds}
    write_json(OUTPUT, vars(given) | record)
    print(
        f"1 client: {one:.2f} requests a second; {given.clients} clients: {many:.2f}, or {many / one:.1f} times as many"
    )
    print(f"{errors} errors; {len(different)} of {len(sources)} answers differ from those to one client")
    if errors or different:
        sys.exit(f"see {OUTPUT}")


if __name__ == "__main__":
    main()
