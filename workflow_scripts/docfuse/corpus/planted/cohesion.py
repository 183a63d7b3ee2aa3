"""The planted corpus for models that look far back. It has repeated words, and pronouns with distant cues.

An adverb has two German translations, and a document keeps to one. Only the earlier *translation* tells which, so a
model that reads only the source stays at chance.
"""

import json
from collections.abc import Collection
from dataclasses import dataclass
from itertools import permutations
from random import Random

from docfuse.corpus.documents import Document, Segment
from docfuse.corpus.planted.scenes import AMBIGUITIES, words

FARTHEST = 6
NEAREST_FAR = 3
"""The cues of the test of far pronouns lie at least this many sentences back, which is beyond the usual context."""
MEAN_SIZES = dict.fromkeys(("parallel", "valid", "test"), (9, 33.3)) | {"lexical": (7, 3.2), "far": (7, 4.7)}

_Adverb = tuple[str, str]
"""An English adverb, and the German that a document has chosen for it."""


@dataclass(frozen=True)
class Item:
    """A sentence after its context. Its `wrong` translations would be right after another cue."""

    passage: Document
    distance: int
    wrong: list[str]

    @property
    def scene(self) -> tuple[Segment, Segment]:
        return self.passage[-1 - self.distance], self.passage[-1]

    def as_json(self) -> str:
        """The item in the format `contrastive`."""
        (*sources, source), (*references, reference) = zip(*self.passage, strict=True)
        fields = {"source": source, "reference": reference, "source_context": sources, "reference_context": references}
        return json.dumps(fields | {"wrong": self.wrong, "labels": {"distance": self.distance}}, ensure_ascii=False)


def _adverbs(rng: Random, count: int, without: str = "") -> list[_Adverb]:
    entries = rng.sample([entry for entry in words().synonyms if entry[0] != without], count)
    return [(english, rng.choice(german)) for english, *german in entries]


def _sentence(rng: Random, adverb: _Adverb) -> Segment:
    group, activity = rng.choice(words().groups), rng.choice(words().activities)
    return f"{group[0]} {activity[0]} {adverb[0]}.", f"{group[1]} {activity[1]} {adverb[1]}."


def _filler(rng: Random, adverbs: list[_Adverb]) -> Segment:
    """A sentence that names no thing. One about a relative has a gender, which must not be taken for the cue's."""
    relative, draw = AMBIGUITIES["profession"], rng.random()
    if draw < 0.6:
        return _sentence(rng, rng.choice(adverbs))
    return relative.cue(rng, rng.choice(relative.classes)) if draw < 0.8 else tuple(rng.choice(words().asides))


def _context(rng: Random, cue: Segment, distance: int, adverbs: list[_Adverb]) -> Document:
    return [cue if back == distance else _filler(rng, adverbs) for back in range(FARTHEST, 0, -1)]


def _lexical_items(rng: Random, count: int) -> list[Item]:
    """Each English sentence comes once with each translation, so a model without context is exactly at chance."""
    items: list[Item] = []
    while len(items) < count:
        (english, *synonyms), seed = rng.choice(words().synonyms), rng.random()
        versions = {german: _sentence(Random(seed), (english, german)) for german in synonyms}
        for german, sentence in versions.items():
            while (cue := _sentence(rng, (english, german))) == sentence:
                pass  # the cue is another sentence with the same adverb
            distance, wrong = rng.randint(1, FARTHEST), [each[1] for each in versions.values() if each != sentence]
            context = _context(rng, cue, distance, _adverbs(rng, 2, without=english))
            items.append(Item([*context, sentence], distance, wrong))
    return items


def _far_items(rng: Random, count: int) -> list[Item]:
    """Each English sentence comes once with each pronoun."""
    items, pronoun = list[Item](), AMBIGUITIES["pronoun"]
    while len(items) < count:
        sentence = pronoun.sentence(rng)
        for answer, german in sentence.german.items():
            distance, wrong = rng.randint(NEAREST_FAR, FARTHEST), [t for t in sentence.german.values() if t != german]
            context = _context(rng, pronoun.cue(rng, answer), distance, _adverbs(rng, 2))
            items.append(Item([*context, (sentence.english, german)], distance, wrong))
    return items


ITEM_FILES = {"lexical.jsonl": _lexical_items, "far.jsonl": _far_items}


def documents(rng: Random, count: int, barred: Collection[tuple[Segment, Segment]]) -> list[Document]:
    """Generate documents with one pronoun and a few adverbs each. None holds both sentences of a `barred` pair."""
    found, pronoun = list[Document](), AMBIGUITIES["pronoun"]
    while len(found) < count:
        adverbs, answer, sentence = _adverbs(rng, 2), rng.choice(pronoun.classes), pronoun.sentence(rng)
        context = _context(rng, pronoun.cue(rng, answer), rng.randint(1, FARTHEST), adverbs)
        document = [*context, (sentence.english, sentence.german[answer]), *(_sentence(rng, each) for each in adverbs)]
        if not any(pair in barred for pair in permutations(document, 2)):
            found.append(document)
    return found
