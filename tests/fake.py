"""A translator that is a function of each sentence, so that tests can say what a model does."""

from docfuse import api
from docfuse.formats.segments import Segment
from docfuse.methods.running import Translator
from docfuse.search.requests import Translation
from docfuse.translation.pipeline import Pipeline


class Fake:
    """Takes the place of beam search. `seen` lists each sentence that it was asked for, with its context."""

    def __init__(self, monkeypatch, system):
        self.system, self.function, self.seen = system, str, []
        monkeypatch.setattr(Translator, "first_pass", lambda _, requests: map(self._document, requests))

    def _document(self, request):
        sources = list(request.source)
        self.seen += [(sources[n], sources[:n], list(request.given)) for n in range(request.context, len(sources))]
        return [Translation(self.function(source)) for source in sources[request.context :]]

    @property
    def sources(self):
        return [source for source, _, _ in self.seen]

    def results(self, *segments, **settings):
        segments = [each if isinstance(each, Segment) else Segment(each) for each in segments]
        return list(Pipeline(self.system, api.BeamSettings(), **settings).translate(segments))

    def line(self, text, **settings):
        """The translation of one string, and the kinds of its faults."""
        (result,) = self.results([text], **settings)
        return "".join(result.content), [kind for outcome in result.outcomes for kind, _ in outcome.faults]


def backwards(sentence):
    """Moves every word, and changes each that has small letters only."""
    return " ".join(f"{word}en" if word.isalpha() and word.islower() else word for word in sentence.split()[::-1])
