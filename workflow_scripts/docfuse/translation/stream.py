"""Translating any number of lines in bounded memory, with the result of translating each document whole."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

from docfuse.search.documents import Found, Request, Translator

Line = tuple[str | None, Sequence[str]]
"""A document's id, if there are any, and a line's sentences. A line without any ends a document."""

# Lines at a time: as a rule; and where documents are so long that those would not fill a batch.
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

    def translate(self, translator: Translator, following: Sequence[str]) -> tuple[list[list[Found]], Request]:
        """Each line's searches, and the context that its last document goes on with."""
        requests = [replace(self.begun, source=self.documents[0]), *map(Request, self.documents[1:])]
        requests[-1] = replace(requests[-1], following=following)
        results = list(translator.search(requests))
        sentences = chain.from_iterable(results)
        lines = [[part for sentence in islice(sentences, size) for part in sentence] for size in self.sizes]
        targets = [*requests[-1].given, *(tuple(n for part in parts for n in part.target) for parts in results[-1])]
        kept = min(len(targets), max(translator.windows.source, translator.windows.target))
        start = len(targets) - kept
        return lines, Request(requests[-1].source[start:], kept, given=targets[start:])


def translate_stream(
    translator: Translator, lines: Iterable[Line], is_waiting: Callable[[], bool] = bool
) -> Iterator[list[list[Found]]]:
    """Blocks of lines' searches. While `is_waiting` for input, a document is translated as soon as it has ended."""
    block, previous = _Block(Request([])), None
    for identifier, sentences in lines:
        starts_document, previous = identifier != previous or not sentences, identifier
        if block.is_full(translator.batch_size):
            done, begun = block.translate(translator, () if starts_document else sentences[:1])
            yield done
            block = _Block(begun)
        block.add(sentences, starts_document)
        if not sentences and is_waiting():
            yield block.translate(translator, ())[0]
            block = _Block(Request([]))
    if block.sizes:
        yield block.translate(translator, ())[0]
