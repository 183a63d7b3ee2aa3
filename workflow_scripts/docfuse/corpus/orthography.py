"""How a language is written: its letters, its abbreviations, and whether it puts spaces between words."""

import re
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from docfuse.corpus.languages import bleu_tokeniser, primary

UNSPACED = "\u0e00-\u0eff\u1780-\u17ff\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef"
"""For a regular expression's character class: the scripts that are written without spaces."""
is_unspaced = re.compile(f"[{UNSPACED}]").match
_UNSPACED_LANGUAGES = {"yue", "th", "tha", "thai", "lo", "lao", "km", "khm", "khmer"}
_UNSPACED_RUN, _HAN, _KANA = map(re.compile, (f"[{UNSPACED}]+", "[\u3400-\u9fff\uf900-\ufaff]", "[\u3040-\u30ff]"))


def lacks_spaces(language: str) -> bool:
    """True for a language that is written in one of those scripts."""
    return bleu_tokeniser(language) in ("zh", "ja-mecab") or primary(language) in _UNSPACED_LANGUAGES


def estimate_words(sentence: str) -> float:
    """About how many words a sentence in such a language has, whether or not it has been segmented.

    By a rule of thumb, a word is 1.6 Chinese characters, 3 kana, or 5 signs of any other of those scripts.
    """
    spaced, han, kana = _UNSPACED_RUN.sub(" ", sentence), len(_HAN.findall(sentence)), len(_KANA.findall(sentence))
    others = sum(map(len, _UNSPACED_RUN.findall(sentence))) - han - kana
    return max(len(sentence.split()), len(spaced.split()) + han / 1.6 + kana / 3 + others / 5)


@dataclass(frozen=True)
class Orthography:
    """`orthography.yaml` explains the fields."""

    language: str
    letters: str
    leading: frozenset[str]
    listed_abbreviations: frozenset[str]
    openers: frozenset[str]
    ordinals: bool
    length: float

    @cached_property
    def abbreviations(self) -> frozenset[str]:
        """Those that the file lists, and Moses' for the language."""
        from sacremoses.corpus import NonbreakingPrefixes  # slow to import

        return self.listed_abbreviations.union(NonbreakingPrefixes().words(self.language))


@cache
def orthography(language: str) -> Orthography:
    import yaml  # the environment for word alignment lacks it

    code = primary(language)
    own = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_bytes()).get(code, {})
    leading, abbreviations, openers = (
        frozenset(own.get(k, "").split()) for k in ("leading", "abbreviations", "openers")
    )
    return Orthography(
        code,
        own.get("letters", ""),
        leading,
        abbreviations,
        openers,
        own.get("ordinals", False),
        own.get("length", 1.0),
    )
