"""The JSON Lines of `--nbest` and `--subword-scores`."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from docfuse.formats.segments import plain_text
from docfuse.methods.running import Translator
from docfuse.search.documents import Found
from docfuse.search.explanation import example_of, explain
from docfuse.translation.masking import Masked
from docfuse.translation.pipeline import Result


def details(translator: Translator, results: Iterator[Result], nbest: int, subwords: bool) -> Iterator[bytes]:
    """One JSON object for each line. A line has several `sentences` if it was split or is overlong."""
    for result in results:
        searches = [(each.masked, part) for each in result.attempts for part in each.translation.searches]
        sentences = [_sentence(translator, masked, part, nbest) for masked, part in searches]
        if subwords:
            explained = explain(translator.system, [example_of(part) for _, part in searches])
            for sentence, own in zip(sentences, explained, strict=True):
                sentence["subwords"] = list(map(asdict, own))
        line = {"translation": plain_text(result.content), "sentences": sentences}
        yield json.dumps(line, ensure_ascii=False).encode() + b"\n"


def _sentence(translator: Translator, masked: Masked, part: Found, nbest: int) -> dict[str, Any]:
    distinct: dict[str, float] = {}
    for each in (part.best, *part.best.alternatives):
        distinct.setdefault(masked.restored(translator.text([part._replace(best=each)])), each.score)
    best: Sequence[dict[str, Any]] = [{"translation": text, "score": score} for text, score in distinct.items()]
    return best[0] | ({"nbest": best[:nbest]} if nbest else {})
