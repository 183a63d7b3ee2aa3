"""N-best re-ranking: the TM searches alone, and the fused system chooses among its translations."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from docfuse.errors import UserError
from docfuse.methods.base import Method
from docfuse.methods.fusion import Fusion
from docfuse.search.settings import BeamSettings

if TYPE_CHECKING:
    from docfuse.models.scorer import Prompt
    from docfuse.search.beam import Hypothesis
    from docfuse.search.system import System


class NBest(Method):
    """The fused system chooses among the TM's `beam` best translations of each sentence."""

    kind: Literal["nbest"] = "nbest"

    needs, takes = Fusion.needs, Fusion.takes

    def search_settings(self, usual: BeamSettings) -> BeamSettings:
        """The setting carries the method into the grid search for its scales."""
        return usual.model_copy(update={"rerank": True})

    def searcher(self, system: System, settings: BeamSettings) -> NBestSearcher:
        return NBestSearcher(system, settings)


class NBestSearcher:
    """Takes the place of `Beams` in the scheduler, so each choice becomes the context of the next sentence."""

    def __init__(self, system: System, settings: BeamSettings) -> None:
        from docfuse.search.beam import Beams
        from docfuse.search.system import assemble

        if system.models.context("tm") or system.models.window:
            raise UserError("n-best re-ranking needs a sentence-level TM")
        self.system, self.settings = system, settings
        self._beams = Beams(assemble(system.models.only("tm"), None), settings, keeps_all=True)
        self.evaluated = self._beams.evaluated
        self.prompts: list[Prompt] = []

    def clear(self) -> None:
        self._beams.clear()
        self.prompts = []

    def step(self, joining: Sequence[Prompt] = ()) -> list[tuple[Prompt, Hypothesis]]:
        self.prompts += joining
        sources = dict.fromkeys(replace(p, context=(), sentences=1, variant=0, following=()) for p in joining)
        ended = self._beams.step([source for source in sources if source not in self._beams.prompts])
        lists = {prompt.source: best.alternatives[: self.settings.beam] for prompt, best in ended}
        done = [(prompt, lists[prompt.source]) for prompt in self.prompts if prompt.source in lists]
        self.prompts = [prompt for prompt in self.prompts if prompt.source not in lists]
        return self._ranked(done)

    def _ranked(self, lists: Sequence[tuple[Prompt, Sequence[Hypothesis]]]) -> list[tuple[Prompt, Hypothesis]]:
        """Each prompt's best translation under the fused system, with the whole list as its alternatives."""
        from docfuse.search.forced import Example, sentence_scores

        examples = [Example(prompt, each.sentences[0]) for prompt, found in lists for each in found]
        totals = zip(examples, sentence_scores(self.system, examples), strict=True)
        scores = (total / len(example) ** self.settings.length_exponent for example, total in totals)
        rescored = [(prompt, [replace(each, score=next(scores)) for each in found]) for prompt, found in lists]
        ranked = ((prompt, tuple(sorted(found, key=lambda each: -each.score))) for prompt, found in rescored)
        return [(prompt, replace(found[0], alternatives=found)) for prompt, found in ranked]
