"""Synthetic parallel text in News Commentary's layout, whose words follow Zipf's law with a tail that keeps growing."""

from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np

WORDS = 4_000_000  # distinct words in each language
_BLOCK = 20_000  # sentence pairs that are generated at a time
_SYLLABLES = {
    "de": [
        c + v + e
        for c in ["b", "d", "g", "k", "m", "n", "r", "sch", "t", "w", "z"]
        for v in "aeiouäü"
        for e in ("", "n")
    ],
    "en": [
        c + v + e
        for c in ["b", "c", "f", "h", "l", "p", "s", "th", "t", "w", "y"]
        for v in "aeiou"
        for e in ("", "r", "s")
    ],
}


def _lexicon(syllables: list[str], rng: np.random.Generator) -> np.ndarray:
    """Invent a language's words in order of frequency. The frequent ones are short."""
    lengths = np.minimum(1 + np.log10(np.arange(WORDS) / 10 + 1) // 1.2, 4).astype(int).tolist()
    parts = rng.choice(np.array(syllables, dtype=object), sum(lengths)).tolist()
    return np.array(["".join(parts[a:b]) for a, b in pairwise(accumulate(lengths, initial=0))], dtype=object)


def write_pairs(path: Path, pairs: int) -> None:
    """Write sentence pairs of about 23 words a side, in documents of 40 sentences."""
    rng = np.random.default_rng(1)
    lexicons = [_lexicon(syllables, rng) for syllables in _SYLLABLES.values()]
    ranks = np.arange(WORDS) + 2.7
    shares = np.cumsum(np.minimum(1 / ranks, 10_000**0.6 / ranks**1.6))  # steeper beyond 10,000 words, as in real text
    with path.open("w", encoding="utf-8") as stream:
        for _ in range(pairs // _BLOCK):
            bounds = list(pairwise(accumulate(rng.integers(4, 43, _BLOCK).tolist(), initial=0)))
            sides = []
            for lexicon in lexicons:
                words = lexicon[np.searchsorted(shares, rng.random(bounds[-1][1]) * shares[-1])].tolist()
                sides.append([" ".join(words[a:b]).capitalize() + "." for a, b in bounds])
            for number, (german, english) in enumerate(zip(*sides, strict=True), 1):
                stream.write(f"{german}\t{english}\n" + ("\n" if number % 40 == 0 else ""))
