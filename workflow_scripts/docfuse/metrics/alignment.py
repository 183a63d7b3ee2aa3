"""Word alignments from eflomal (Östling & Tiedemann 2016). It samples without a seed, so two runs differ slightly."""

import re
import tempfile
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from docfuse.errors import UserError
from docfuse.metrics.base import Links

_TOKEN = re.compile(r"[^\W\d_]+|\d+|\S")


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(text.lower())


def parse_links(line: str) -> Links:
    return [(int(source), int(target)) for source, target in (link.split("-") for link in line.split())]


def format_links(links: Links) -> str:
    return " ".join(f"{source}-{target}" for source, target in links)


def align(pairs: Sequence[Sequence[str]], training: Sequence[Sequence[str]] = ()) -> list[Links]:
    """Align each sentence pair. The pairs in `training` only add data for the aligner to learn from."""
    try:
        eflomal = import_module("eflomal")
    except ImportError as error:
        raise UserError("this metric needs word alignments; install the aligner: pip install eflomal") from error
    sides = [[" ".join(tokens(pair[side])) + "\n" for pair in (*pairs, *training)] for side in (0, 1)]
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in ("forward", "reverse")]
        eflomal.Aligner(n_samplers=1).align(*sides, *map(str, files))
        forward, reverse = (map(parse_links, file.read_text().split("\n")[: len(pairs)]) for file in files)
    return list(map(symmetrised, forward, reverse))


def symmetrised(forward: Links, reverse: Links) -> Links:
    """Keep the links that both directions agree on. A source word with no such link keeps its `reverse` link."""
    agreed = set(forward) & set(reverse)
    linked = {source for source, _ in agreed}
    return sorted(agreed | {link for link in reverse if link[0] not in linked})
