"""A searcher without a model, whose dependence on the context can be set from none at all to every subword of it."""

import random
from collections import Counter

import torch

from docfuse.api import BeamSettings, Translator
from docfuse.search.beam import Hypothesis

WORDS = ["The", "lamp", "is", "old", "It", "fell", "new", "dog", "We", "saw"]
SHORT = BeamSettings(beam=2, max_length_ratio=0, max_length_extra=4)


class Hashing:
    """A searcher that takes a step for each source subword. The context decides a `share` of its translations."""

    def __init__(self, system, share, memory, texts):
        self.system, self.share, self.memory, self.evaluated = system, share, memory, Counter()
        self._texts = [tuple(system.models.vocabulary.encode(text)) for text in texts]
        self.searched, self.batches = [], []
        self.clear()

    def clear(self):
        self.prompts, self._left = [], {}

    def step(self, joining=()):
        self.searched += joining
        self._left |= {prompt: len(prompt.source[-1]) for prompt in joining}
        self.batches.append([len(prompt.source[-1]) for prompt in self._left])
        if len(self._left) > self.memory(len(self.batches)):
            raise torch.cuda.OutOfMemoryError
        ended = [prompt for prompt, left in self._left.items() if left == 1]
        self._left = {prompt: left - 1 for prompt, left in self._left.items() if left > 1}
        self.prompts = list(self._left)
        return [(prompt, self._translation(prompt)) for prompt in ended]

    def _translation(self, prompt):
        whole = hash((prompt.source, prompt.context, prompt.following))
        rng = random.Random(whole if whole % 100 < 100 * self.share else hash(prompt.source))
        lines = (tuple(rng.choices(range(300, 600), k=rng.randint(2, 7))) for _ in range(prompt.sentences))
        lines = rng.choices(self._texts, k=prompt.sentences) if self._texts else lines
        return Hypothesis(tuple(lines), whole % 997)


def hashing(system, share, size, search=SHORT, memory=lambda step: 10_000, texts=(), **options):
    """A translator that writes random subwords, or else one of the `texts`."""

    class Hashed(Translator):
        def _searcher(self, keeps_all):
            return Hashing(system, share, memory, texts)

    return Hashed(system, search, size, **options)


def document(seed, size, most=5):
    rng = random.Random(seed)
    return [" ".join(rng.choices(WORDS, k=rng.randint(2, most))) for _ in range(size)]


def outcome(make, requests, **options):
    """All that a caller can see of a translation: its sentences with their searches, the cuts, and the progress."""
    told = []
    translator = make(progress=told.append, **options)
    return list(translator.sentences(requests)), translator.counts, sum(told)
