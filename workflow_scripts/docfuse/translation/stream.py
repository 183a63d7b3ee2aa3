"""Translating any number of lines in bounded memory, with the result of translating each document whole."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

from docfuse.methods.running import Translator
from docfuse.search.requests import Request, Translation

Line = tuple[str | None, Sequence[str]]
"""A line's document id, if the file has ids, and its sentences. A line without sentences ends a document."""

# A block holds the usual number of lines, or more if its documents are too long and too few to fill a batch.
_USUAL, _MOST = 5000, 40_000


class _Block:
    """Lines that are translated together. Its first document may have begun in the block before."""

    def __init__(self, begun: Request) -> None:
        self.begun, self.documents, self.sizes = begun, [list(begun.source)], list[int]()

    def add(self, sentences: Sequence[str], starts_document: bool) -> None:
        if starts_document and self.documents[-1]:
            self.documents.append([])
        self.documents[-1] += sentences
        self.sizes.append(len(sentences))

    def is_full(self, batch_size: int) -> bool:
        enough = len(self.documents) >= batch_size or len(self.documents[-1]) >= _USUAL
        return len(self.sizes) >= (_USUAL if enough else _MOST)

    def translate(self, translator: Translator, following: Sequence[str]) -> tuple[list[list[Translation]], Request]:
        """Return each line's translated sentences, and the context with which the last document goes on."""
        requests = [replace(self.begun, source=self.documents[0]), *map(Request, self.documents[1:])]
        requests[-1] = replace(requests[-1], following=following)
        results = list(translator.sentences(requests))
        sentences = chain.from_iterable(results)
        lines = [list(islice(sentences, size)) for size in self.sizes]
        targets = [*requests[-1].given, *map(_as_context, results[-1])]
        kept = min(len(targets), translator.context)
        start = len(targets) - kept
        return lines, Request(requests[-1].source[start:], kept, given=targets[start:])


def _as_context(sentence: Translation) -> str | tuple[int, ...]:
    """The very subwords that the search wrote, where there are any: encoding the text again could cut it otherwise."""
    return tuple(index for part in sentence.searches for index in part.target) or sentence.text


def translate_stream(
    translator: Translator, lines: Iterable[Line], is_waiting: Callable[[], bool] | None = None
) -> Iterator[list[list[Translation]]]:
    """Yield blocks of translated lines. While `is_waiting` for input, a document is translated as soon as it ends."""
    block, previous = _Block(Request([])), None
    for identifier, sentences in lines:
        starts_document, previous = identifier != previous or not sentences, identifier
        if block.is_full(translator.batch_size):
            done, begun = block.translate(translator, () if starts_document else sentences[:1])
            yield done
            block = _Block(begun)
        block.add(sentences, starts_document)
        if not sentences and is_waiting and is_waiting():
            yield block.translate(translator, ())[0]
            block = _Block(Request([]))
    if block.sizes:
        yield block.translate(translator, ())[0]
