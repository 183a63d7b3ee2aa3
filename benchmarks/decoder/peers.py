"""Batches the input for the two peers, fairseq and CTranslate2, in the way that suits them best."""

from collections.abc import Callable
from itertools import groupby

from benchmarks.decoder.trial import Documents, Trial
from docfuse.search.prompts import batches
from docfuse.search.settings import BeamSettings
from docfuse.subwords.vocabulary import Vocabulary

Search = Callable[[list[tuple[int, ...]], int, int], list[list[int]]]
"""A peer's search. It takes the sources and the least and most subwords of a translation, and returns the translations.
"""


def translating(trial: Trial, search: Search) -> Callable[[Documents], list[str]]:
    """Return a function that translates documents with a peer's `search`.

    Equal sentences are searched once, as in our decoder. The rest are sorted by length across all documents.
    """
    vocabulary, limits = Vocabulary.load(trial.models / "tm"), BeamSettings()
    rows = 32 if trial.device == "cpu" else 512

    def translate(documents: Documents) -> list[str]:
        sources = [tuple(vocabulary.encode(line)) for document in documents for line in document]
        found: dict[tuple[int, ...], list[int]] = {}
        for _, group in groupby(sorted(set(sources), key=len), key=lambda source: trial.forced and len(source)):
            for batch in batches(group, len, rows, rows * 128):
                longest = len(batch[-1])
                most = longest + 1 if trial.forced else int(limits.max_length_ratio * longest) + limits.max_length_extra
                found.update(zip(batch, search(batch, most if trial.forced else 1, most), strict=True))
        return [vocabulary.decode(found[source]) for source in sources]

    return translate
