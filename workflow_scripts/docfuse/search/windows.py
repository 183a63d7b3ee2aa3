"""How a document is cut into searches: the strategies of Herold & Ney (2023b)."""

from collections.abc import Iterator
from dataclasses import dataclass

from docfuse.models.ensemble import Ensemble
from docfuse.search.settings import Context, Strategy


@dataclass(frozen=True)
class Search:
    """One beam search within a document. Its numbers are indices of the document's sentences."""

    first: int
    """The first of the sentences that are translated together."""
    last: int
    """The last of the sentences that are translated together."""
    kept: int
    """The first sentence whose result goes into the document's translation. Earlier ones are only context."""
    earliest: int = 0
    """The earliest sentence that may serve as target context."""


@dataclass(frozen=True)
class Windows:
    """How much context the searches get, and the strategy by which they cover a document."""

    source: int
    """The most earlier source sentences that a prompt holds."""
    target: int
    """The most earlier target sentences that a prompt holds."""
    following: bool
    """Whether a prompt holds the next source sentence."""
    strategy: Strategy
    generates: int
    """The most earlier sentences that the TM can translate in one search with the current one."""

    @classmethod
    def of(cls, models: Ensemble, given: Context) -> "Windows":
        """Limit the `given` settings to the context that the models were trained with, and fill in the defaults."""

        def within(trained: int, asked: int | None) -> int:
            return trained if asked is None else min(trained, asked)

        source, window = within(models.context("tm"), given.source), models.window
        own = window.target if window else models.context("tm")
        target = within(max(own, models.context("lm")), given.target)
        writes = own if models.writes_windows else 0
        strategy = given.strategy or ("last-sentence" if writes else "own-output")
        following = given.following and bool(window and window.following)
        return cls(source, target, following, strategy, generates=min(writes, source, target))

    @property
    def is_chained(self) -> bool:
        """True if a search needs the result of the one before it as its context."""
        if not self.target or self.strategy == "reference":
            return False
        return self.strategy == "own-output" or not self.generates

    def chains(self, sentences: int, start: int, given: int) -> Iterator[list[Search]]:
        """Yield the chains of searches that translate a document from the sentence `start` on.

        The searches of one chain run in order, and different chains are independent. The translations of the first
        `given` sentences are already known.
        """
        size = self.generates or self.target
        if self.strategy in ("own-output", "reference") or not self.target:
            searches = [Search(n, n, n) for n in range(given if self.is_chained else start, sentences)]
            yield from [searches] if self.is_chained else ([search] for search in searches)
            return
        if self.strategy == "last-sentence":
            spans = [(max(0, last - size), last, last) for last in range(start, sentences)]
        else:
            firsts = [first for first in range(given, sentences, size + 1) if first + size >= start]
            spans = [(first, min(first + size, sentences - 1), first) for first in firsts]
        for first, last, kept in spans:
            if self.generates:
                yield [Search(first, last, kept, first)]
            else:  # a sentence-level TM goes through the window from its start
                yield [Search(n, n, max(n, kept), first) for n in range(first, last + 1)]
