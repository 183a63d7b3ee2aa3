"""A file's translation in the form that was asked for: text, JSON Lines with scores, or subtitles."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import chain
from typing import Any

from docfuse.corpus.sentences import PARAGRAPHS, is_paragraph, split_sentences
from docfuse.errors import UserError
from docfuse.formats.base import IdentifiedSegment
from docfuse.formats.plumbing.text import tidy
from docfuse.methods.running import Translator
from docfuse.search.documents import Found
from docfuse.search.explanation import example_of, explain
from docfuse.search.requests import Translation
from docfuse.translation.stream import translate_stream


@dataclass(frozen=True)
class FileTranslator:
    """Translates a file's lines. The output comes in pieces, each of which is worth writing out at once."""

    translator: Translator
    language: str = "en"
    """The source language, whose abbreviations sentence splitting must know."""
    splits: bool = False
    is_waiting: Callable[[], bool] | None = None

    def _sentences(self, line: str) -> list[str]:
        if not (text := tidy(line, Counter())):
            return []
        if not self.splits and is_paragraph(text, self.language):
            self.translator.counts[PARAGRAPHS] += 1
        return split_sentences(text, self.language) if self.splits else [text]

    def _blocks(self, rows: Iterable[IdentifiedSegment]) -> Iterator[list[list[Translation]]]:
        lines = ((identifier, self._sentences(text)) for identifier, (text,) in rows)
        return translate_stream(self.translator, lines, self.is_waiting)

    def _text(self, line: Sequence[Translation]) -> str:
        """The parts of an overlong sentence are joined by spaces, as sentences are."""
        parts = ([self.translator.text([part]) for part in each.searches] or [each.text] for each in line)
        return " ".join(chain.from_iterable(parts))

    def translations(self, rows: Iterable[IdentifiedSegment]) -> Iterator[str]:
        """Yield one translation for each segment. A format's writer is given this method."""
        return map(self._text, chain.from_iterable(self._blocks(rows)))

    def details(self, rows: Iterable[IdentifiedSegment], nbest: int, subwords: bool) -> Iterator[str]:
        """One JSON object for each line. A line has several `sentences` if it was split or is overlong."""
        if (method := self.translator.method).drafts_first:
            raise UserError(f"the method {method.kind} rewrites its search's result, so it has no such scores to show")
        for block in self._blocks(rows):
            searches = [[part for sentence in line for part in sentence.searches] for line in block]
            examples = [example_of(part) for parts in searches for part in parts] if subwords else []
            explained = iter(explain(self.translator.system, examples))
            for line, parts in zip(block, searches, strict=True):
                sentences = [self._detail(part, nbest) for part in parts]
                for sentence in sentences if subwords else ():
                    sentence["subwords"] = list(map(asdict, next(explained)))
                yield json.dumps({"translation": self._text(line), "sentences": sentences}, ensure_ascii=False) + "\n"

    def _detail(self, part: Found, nbest: int) -> dict[str, Any]:
        decode, distinct = self.translator.models.vocabulary.decode, dict[str, float]()
        for each in (part.best, *part.best.alternatives):
            distinct.setdefault(decode(each.sentences[part.place]), each.score)
        best = [{"translation": text, "score": score} for text, score in distinct.items()]
        return best[0] | ({"nbest": best[:nbest]} if nbest else {})
