"""N-best re-ranking: the TM searches alone, and the fused system chooses among its translations."""

from collections.abc import Sequence
from dataclasses import replace

from docfuse.errors import UserError
from docfuse.models.scorer import Prompt
from docfuse.search.beam import Beams, Hypothesis
from docfuse.search.forced import Example, sentence_scores
from docfuse.search.settings import BeamSettings
from docfuse.search.system import System, assemble


class Reranking:
    """It stands in for `Beams`."""

    def __init__(self, system: System, settings: BeamSettings) -> None:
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
        sources = dict.fromkeys(Prompt(prompt.source) for prompt in joining)
        ended = self._beams.step([source for source in sources if source not in self._beams.prompts])
        lists = {prompt.source: best.alternatives[: self.settings.beam] for prompt, best in ended}
        done = [prompt for prompt in self.prompts if prompt.source in lists]
        self.prompts = [prompt for prompt in self.prompts if prompt.source not in lists]
        groups = [[Example(prompt, found.sentences[0]) for found in lists[prompt.source]] for prompt in done]
        scores = iter(sentence_scores(self.system, [example for group in groups for example in group]))
        exponent = self.settings.length_exponent
        rescored = [[Hypothesis((e.target,), next(scores) / len(e) ** exponent) for e in group] for group in groups]
        ranked = (tuple(sorted(group, key=lambda found: -found.score)) for group in rescored)
        return [(prompt, replace(group[0], alternatives=group)) for prompt, group in zip(done, ranked, strict=True)]
