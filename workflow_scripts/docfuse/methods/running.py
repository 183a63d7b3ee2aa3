"""Loading a system's models, and translating with its method."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

from docfuse.formats.plumbing.text import tidy
from docfuse.methods.base import Method
from docfuse.methods.fixed import around_fixed
from docfuse.methods.fusion import Fusion
from docfuse.methods.released import with_released_settings
from docfuse.methods.setup import Setup
from docfuse.methods.steering import FORMS, language_file
from docfuse.methods.steering.pairs import Pairs, read_pairs
from docfuse.methods.steering.running import Steering
from docfuse.models.ensemble import Ensemble, load_ensemble
from docfuse.models.manifest import Usage
from docfuse.search import documents
from docfuse.search.requests import Request, Translation
from docfuse.search.scheduler import Searcher
from docfuse.search.system import System, assemble
from docfuse.testsets.word_lists import WordLists, load_word_lists

_SECOND_PASS_CONTEXT = 8  # sentences; no method that works on drafts looks further back than a few


@dataclass(frozen=True)
class LoadedSystem(System):
    """A system with all its models in memory. Its own `models` and `rule` are those of the beam search."""

    setup: Setup
    ensemble: Ensemble
    """The TM, the document LM and the internal LM, even if the beam search uses only some of them."""
    helpers: dict[str, Any]
    search: dict[str, Any] = field(default_factory=dict)
    """The settings of `BeamSettings` that it is meant to run with, where they differ from the defaults."""
    pairs: Pairs = field(default_factory=Pairs)
    usage: Usage = field(default_factory=Usage)
    """The options for Hugging Face models with which it was loaded."""

    @cached_property
    def judge(self) -> System:
        """The system that scores given translations: the fused models, or the document LM alone."""
        if self.setup.method.lm_scores_alone(self.setup.scales is not None):
            return assemble(self.ensemble.only("lm"), None)
        return assemble(self.ensemble, self.setup.scales) if self.setup.method.drafts_first else self

    @cached_property
    def words(self) -> WordLists:
        return load_word_lists(self.setup.languages, self.setup.word_lists)


def load(
    setup: Setup, models: Ensemble | None = None, device: str = "auto", pairs: Pairs | None = None
) -> LoadedSystem:
    """`models` and `pairs` are those that the setup names, if they are loaded already."""
    pairs = pairs or read_pairs(setup)
    method, models = setup.method, models or load_ensemble(**dict(setup.models), device=device)
    searching = assemble(models, None if method.drafts_first else setup.scales)
    helpers = {role: method.open_helper(role, location, device) for role, location in setup.helpers.items()}
    return LoadedSystem(searching.models, searching.rule, setup, models, helpers, pairs=pairs)


class Translator(documents.Translator):
    """Translates documents with a system's method. A bare `System` of models and a rule is searched by fusion."""

    @cached_property
    def method(self) -> Method:
        own = self.system.setup.method if isinstance(self.system, LoadedSystem) else Fusion()
        return with_released_settings(own, self.settings)

    @property
    def loaded(self) -> LoadedSystem:
        assert isinstance(self.system, LoadedSystem)
        return self.system

    @property
    def context(self) -> int:
        """How many earlier sentences a document must bring along when it is translated in pieces."""
        return max(self.windows.source, self.windows.target, _SECOND_PASS_CONTEXT * self.method.drafts_first)

    @property
    def formalities(self) -> tuple[str, ...]:
        """The forms of address that a request can ask for. There are none for a pair without a language file."""
        is_known = isinstance(self.system, LoadedSystem) and language_file(*self.system.setup.languages)
        return FORMS if is_known else ()

    def approved(self, source: str) -> str | None:
        """The translation that the user has approved for exactly this text, if any."""
        pairs = self.system.pairs.approved if isinstance(self.system, LoadedSystem) else {}
        return pairs.get(tidy(source, Counter())) if pairs else None

    def _searcher(self, keeps_all: bool) -> Searcher:
        return self.method.searcher(self.system, self.settings) or super()._searcher(keeps_all)

    def first_pass(self, requests: Iterable[Request]) -> Iterator[list[Translation]]:
        """Each document as the beam search translates it, before the method works on it."""
        return super().sentences(requests)

    def drafts(self, requests: Iterable[Request]) -> list[list[str]]:
        return [[sentence.text for sentence in document] for document in self.first_pass(requests)]

    def known_or_drafted(self, requests: Sequence[Request]) -> list[list[str]]:
        """A text for every sentence, the context too: its given translation, or its given draft, or a new draft."""
        decode, open_ones = self.models.vocabulary.decode, (r for r in requests if not r.drafts)
        drafted = iter(self.drafts([replace(request, context=len(request.given)) for request in open_ones]))
        return [
            [
                *(text if isinstance(text, str) else decode(text) for text in request.given),
                *(request.drafts[len(request.given) :] if request.drafts else next(drafted)),
            ]
            for request in requests
        ]

    @cached_property
    def _steering(self) -> Steering | None:
        """A grid search, and a bare `System`, have no settings to steer by."""
        return Steering(self) if isinstance(self.system, LoadedSystem) and not self._share else None

    def sentences(self, requests: Iterable[Request]) -> Iterator[list[Translation]]:
        return self._steering.sentences(requests) if self._steering else self.unsteered(requests)

    def steered(self, requests: Sequence[Request], results: list[list[Translation]]) -> list[list[Translation]]:
        """Give translations that did not come from `sentences` the form of address and the terms that are asked for."""
        return self._steering.steered(requests, results) if self._steering else results

    def unsteered(self, requests: Iterable[Request]) -> Iterator[list[Translation]]:
        """Each document as the method alone translates it."""
        return around_fixed(requests, partial(self.method.translate, self), self.context)
