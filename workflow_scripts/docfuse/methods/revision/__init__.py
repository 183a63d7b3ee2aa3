"""Revision: draft each sentence alone, vary the words that context may decide, and let judges in context choose.

- `drafting` translates, and `variation` finds each draft's sites from a `language` file.
- `judges` answer `questions` about a site, each with the context and without it.
- `gate` weighs their opinions, `reviser` goes through the documents, and `changes` records what it did.
- `fitting` makes the gate's weights from test sets.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from pydantic import NonNegativeInt

from docfuse.errors import UserError
from docfuse.methods.base import Method
from docfuse.search.requests import Request, Translation
from docfuse.search.settings import Context, Precision
from docfuse.testsets.passages import Passage
from docfuse.testsets.word_lists import WordLists

if TYPE_CHECKING:
    from docfuse.methods.running import LoadedSystem, Translator


class Revision(Method):
    """The TM drafts each sentence alone. Judges that read the context then revise pronouns and people's gender."""

    kind: Literal["revision"] = "revision"
    masked_lm: str | None = None
    """A masked LM of the target language, as a judge. The system's document LM, if it has one, is a judge too."""
    masked_lm_precision: Precision = "fp32"
    """The precision of the masked LM's matrix products. Some models lose much in int8, and XLM-R is one of them."""
    tm_judges: bool = True
    """Whether the TM, reading the context on both sides, is a judge."""
    sentences: NonNegativeInt = 2
    """How many earlier sentences are the context. With 0 the drafts stay as they are."""
    caution: float = 0.0
    """The log-odds that a change must exceed. Raise it for fewer and surer changes."""
    language_file: Path | None = None
    """A file that says which words are varied. It replaces the language pair's built-in one."""
    fit_on: list[str] = []
    """The test sets that the gate's weights are fitted on. Without any, the built-in weights are used."""

    takes = {"lm", "ilm", "scales"}
    helpers = {"masked_lm": None}
    drafts_first = takes_drafts = reads_word_lists = records_changes = True

    def check(self, parts: set[str]) -> None:
        super().check(parts)
        if not (self.tm_judges or self.masked_lm or "lm" in parts):
            raise ValueError("the method revision needs a judge: `masked_lm`, `lm` or `tm_judges`")

    def applies_to(self, languages: tuple[str, str], words: WordLists) -> bool:
        from docfuse.methods.revision.language import built_in_file

        return self.language_file is not None or built_in_file(*languages) is not None

    def tuning_sets(self) -> list[str]:
        return self.fit_on

    def note(self, beam: int, valid: str) -> str:
        weights = f"weights fitted on {', '.join(self.fit_on)}" if self.fit_on else "its built-in weights"
        return f"Revision: drafts at beam {beam}, at most {self.sentences} sentences of context, and {weights}."

    def open_helper(self, role: str, location: Path, device: str) -> Any:
        from docfuse.models.device import choose_device
        from docfuse.models.huggingface.masked import MaskedLM

        return MaskedLM(location, choose_device(device), self.masked_lm_precision)

    def translate(self, translator: Translator, requests: Iterable[Request]) -> Iterator[list[Translation]]:
        """Each translation is a `changes.Revised`."""
        from docfuse.methods.revision import running

        return running.translate(self, translator, requests)

    def tune(self, translator: Translator, sets: Mapping[str, list[Passage]], folder: Path) -> None:
        from docfuse.methods.revision import running

        running.tune(self, translator, sets, folder)

    def signature(self, mean: bool = False) -> str:
        return "judges|context:reference|ties:wrong"

    def contrast(
        self, system: LoadedSystem, items: Sequence[Passage], mean: bool = False, context: Context | None = None
    ) -> list[list[float]]:
        """The judges' weighted scores, each less that of the item's reference."""
        from docfuse.methods.revision import running

        if mean:
            raise UserError("the method revision scores only the words that differ, so it has no mean; omit --mean")
        return running.contrast(self, system, items, context or Context())
