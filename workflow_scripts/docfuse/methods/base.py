"""The protocol that every way of translating a document follows.

Planning reads the methods' settings where torch is not installed. So a method's module imports the engine only inside
the functions that run it.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from docfuse.records import Record
from docfuse.search.requests import Request, Translation
from docfuse.search.settings import BeamSettings, Context
from docfuse.testsets.passages import Passage
from docfuse.testsets.word_lists import WordLists

if TYPE_CHECKING:
    from docfuse.methods.running import LoadedSystem, Translator
    from docfuse.search.scheduler import Searcher
    from docfuse.search.system import System

Sides = tuple[int, ...]
"""The columns of a parallel corpus that a model reads and writes."""
FORWARD, BACKWARD, TARGET = (0, 1), (1, 0), (-1,)
REWRITE = (0, -1)
"""From a draft in the target language to its corrected text."""


class Method(Record):
    """A method's settings, and what it does with them. The defaults translate by beam search with the system's rule."""

    kind: str
    """The name that a config or `--method` gives it. A subclass narrows this to one literal."""

    needs: ClassVar[set[str]] = {"tm"}
    """The parts that a system must have, among `tm`, `lm`, `ilm`, `scales` and `context.strategy`."""
    takes: ClassVar[set[str]] = set()
    """The parts that it may have as well."""
    helpers: ClassVar[dict[str, Sides | None]] = {}
    """Its settings that name further models, each with the kind of model that it needs."""
    drafts_first: ClassVar[bool] = False
    """The TM translates alone, and `translate` then works on those drafts."""
    takes_drafts: ClassVar[bool] = False
    """It only inflects words of each sentence's draft, and reads that draft from `Request.drafts` if there is one."""
    records_changes: ClassVar[bool] = False
    """Its translations tell what context changed in them."""
    reads_word_lists: ClassVar[bool] = False
    """It needs the language pair, and the pair's word lists."""

    # Planning.

    def check(self, parts: set[str]) -> None:
        """Raise a ValueError unless a system with these parts can use the method."""
        if missing := sorted(self.needs - parts):
            raise ValueError(f"the method {self.kind} needs `{missing[0]}`")
        if unused := sorted(parts - self.needs - self.takes):
            raise ValueError(f"the method {self.kind} takes no `{unused[0]}`")

    def helper_names(self) -> dict[str, str]:
        return {role: name for role in self.helpers if (name := getattr(self, role))}

    def applies_to(self, languages: tuple[str, str], words: WordLists) -> bool:
        return True

    def search_settings(self, usual: BeamSettings) -> BeamSettings:
        """The settings of its beam search, given those of the experiment."""
        return usual.model_copy(update={"rerank": False})

    def tuning_sets(self) -> list[str]:
        """The test sets that `tune` reads. A method without weights of its own has none."""
        return []

    def lm_scores_alone(self, has_scales: bool) -> bool:
        """Whether given translations are scored by the document LM alone, as re-ranking is in Table 3."""
        return False

    def note(self, beam: int, valid: str) -> str | None:
        """What a table must say about the method. `valid` describes the validation data."""
        return None

    # Running.

    def open_helper(self, role: str, location: Path, device: str) -> Any:
        from docfuse.models.ensemble import load_ensemble
        from docfuse.search.system import assemble

        return assemble(load_ensemble(location, device=device), None)

    def searcher(self, system: System, settings: BeamSettings) -> Searcher | None:
        """What searches each sentence, if that is not the usual beam search."""
        return None

    def translate(self, translator: Translator, requests: Iterable[Request]) -> Iterator[list[Translation]]:
        """Yield each document's translation, in order, without the sentences that are only its context."""
        return translator.first_pass(requests)

    def tune(self, translator: Translator, sets: Mapping[str, list[Passage]], folder: Path) -> None:
        """Fit the method's own weights, and write them into `folder`, which is later the system's `weights`."""
        raise NotImplementedError

    def scoring_system(self, system: LoadedSystem, passages: Sequence[Passage]) -> tuple[System, Sequence[Passage]]:
        """The system that scores these passages' references, and the passages as that system must read them."""
        return system.judge, passages

    def signature(self, mean: bool = False) -> str:
        """How `contrast` scores, for the signature of contrastive accuracy."""
        from docfuse.search.contrast import signature

        return signature(mean)

    def contrast(
        self, system: LoadedSystem, items: Sequence[Passage], mean: bool = False, context: Context | None = None
    ) -> list[list[float]]:
        """For each challenge item, the score of its reference and then of each wrong version."""
        from docfuse.search.contrast import contrast

        return contrast(*self.scoring_system(system, items), mean, context)


def as_translations(lines: Iterable[str]) -> list[Translation]:
    return [Translation(line) for line in lines]
