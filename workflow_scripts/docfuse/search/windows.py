"""How a document is cut into searches: the strategies of Herold & Ney (2023b)."""

from collections.abc import Iterator
from dataclasses import dataclass

from docfuse.models.ensemble import Ensemble
from docfuse.search.settings import Context, Strategy


@dataclass(frozen=True)
class Search:
    """Sentences are counted through the document."""

    first: int
    last: int
    """These are translated together."""
    kept: int
    """From this one on, the result is the document's translation."""
    earliest: int = 0
    """The target context reaches no further back."""


@dataclass(frozen=True)
class Windows:
    source: int
    target: int
    """The most earlier sentences that a prompt holds."""
    following: bool
    strategy: Strategy
    generates: int
    """The most earlier sentences that the TM can translate in one search with the current one."""

    @classmethod
    def of(cls, models: Ensemble, given: Context) -> "Windows":
        def within(trained: int, asked: int | None) -> int:
            return trained if asked is None else min(trained, asked)

        source, window = within(models.context("tm"), given.source), models.window
        own = window.target if window else models.context("tm")
        target = within(max(own, models.context("lm")), given.target)
        strategy = given.strategy or ("last-sentence" if own else "own-output")
        return cls(
            source, target, given.following and bool(window and window.following), strategy, min(own, source, target)
        )

    @property
    def is_chained(self) -> bool:
        """A search waits for the one before it."""
        return (
            self.target > 0 and self.strategy != "reference" and (self.strategy == "own-output" or not self.generates)
        )

    def chains(self, sentences: int, start: int, given: int) -> Iterator[list[Search]]:
        """For the sentences from `start` on. The translations of the first `given` are known."""
        size = self.generates or self.target
        if self.strategy in ("own-output", "reference") or not self.target:
            searches = [Search(n, n, n) for n in range(given if self.is_chained else start, sentences)]
            yield from [searches] if self.is_chained else ([search] for search in searches)
            return
        if self.strategy == "last-sentence":
            spans = [(max(0, last - size), last, last) for last in range(start, sentences)]
        else:
            spans = [
                (n, min(n + size, sentences - 1), n) for n in range(given, sentences, size + 1) if n + size >= start
            ]
        for first, last, kept in spans:
            if self.generates:
                yield [Search(first, last, kept, first)]
            else:  # a sentence-level TM goes through the window from its start
                yield [Search(n, n, max(n, kept), first) for n in range(first, last + 1)]
