"""What the protocols and the page share: the system's languages, its limits, and translating an order."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from babel.core import get_global
from starlette.exceptions import HTTPException

from docfuse.corpus.languages import english_name, language_of, primary
from docfuse.errors import UserError
from docfuse.formats.segments import plain_text
from docfuse.server.texts import Order, Text, context_segments
from docfuse.server.worker import QueueFull, Worker

if TYPE_CHECKING:
    from docfuse.translation.pipeline import Result

MOST_TEXTS = 1000

# DeepL's clients refuse a bare EN or PT as the target, so both of their variants must stand for the language.
_ALSO_USUAL = {"en": "gb", "pt": "pt"}


@dataclass(frozen=True)
class Language:
    code: str

    @property
    def name(self) -> str:
        return english_name(self.code) or self.code

    def is_named_by(self, code: str) -> bool:
        """True for any of the language's codes, with any region or script."""
        return (language_of(code, ()) or primary(code)) == (language_of(self.code, ()) or primary(self.code))

    def is_written_as(self, code: str) -> bool:
        """True unless the code asks for a region or script that the model was not made for, as de-CH does."""
        usual = _subtags(get_global("likely_subtags").get(primary(self.code), ""))
        own = _subtags(self.code) or usual | {_ALSO_USUAL.get(primary(self.code), "")}
        return self.is_named_by(code) and _subtags(code) <= own


def _subtags(code: str) -> set[str]:
    return set(code.lower().replace("_", "-").split("-")[1:])


@dataclass(frozen=True)
class Translated:
    text: str
    results: Sequence["Result"]
    """One for each of the text's segments."""


class Service:
    def __init__(self, worker: Worker, most_bytes: int, key: str | None = None) -> None:
        self._worker, self.most_bytes, self.key = worker, most_bytes, key
        self.source, self.target = map(Language, worker.pipeline.languages)
        self.formalities = worker.pipeline.translator.formalities
        self.records_changes = worker.pipeline.translator.method.records_changes
        self.characters = 0
        """How many have been translated since the server started."""

    def check_pair(self, source: str | None, target: str) -> None:
        """Without a source language, the text is taken to be in the system's."""
        if not ((source is None or self.source.is_named_by(source)) and self.target.is_written_as(target)):
            own = " to ".join(f"{each.name} ({each.code})" for each in (self.source, self.target))
            asked = f"{source or self.source.code} to {target}"
            raise UserError(f"{asked} is not supported; this server translates only {own}")

    async def translate(self, order: Order) -> list[Translated]:
        """Translate each text as a document of its own. Cancelling this withdraws the order."""
        context = context_segments(order.context, self.source.code)
        self._check(order, sum(len(plain_text(segment.content)) for segment in context))
        texts = [Text(text, order) for text in order.texts]
        settled = {"formality": order.formality} if order.formality else {}
        documents = [[replace(each, settled=settled) for each in (*context, *text.segments)] for text in texts]
        try:
            answer = self._worker.submit(documents)
        except QueueFull:
            message = f"the queue is full, with {self._worker.most_requests} requests; try again shortly"
            raise HTTPException(429, message, {"Retry-After": "1"}) from None
        results = [document[len(context) :] for document in await asyncio.wrap_future(answer)]
        self.characters += sum(map(len, order.texts))
        return [
            Translated(text.written([result.content for result in own], self._worker.pipeline.languages), own)
            for text, own in zip(texts, results, strict=True)
        ]

    def _check(self, order: Order, context: int) -> None:
        """`context` is how many characters are translated before each text."""
        if order.formality and order.formality not in self.formalities:
            raise UserError(f"formality is not supported for {self.source.name} to {self.target.name}; leave it out")
        if context and not self._worker.pipeline.translator.context:
            raise UserError("context is not supported, since this server's system reads none; leave it out")
        if len(order.texts) > MOST_TEXTS:
            raise HTTPException(413, f"the request has over {MOST_TEXTS:,} texts; split it")
        if sum(context + len(text) for text in order.texts) > self.most_bytes:
            problem = f"with the context before each text, the request has over {self.most_bytes:,} characters"
            raise HTTPException(413, f"{problem}; send fewer texts, or less context")
