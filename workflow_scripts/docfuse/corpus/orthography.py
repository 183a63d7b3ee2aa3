"""How a language is written: its letters, its abbreviations, and whether it puts spaces between words."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import yaml

from docfuse.corpus.languages import primary

UNSPACED = "\u0e00-\u0eff\u1780-\u17ff\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef"
"""For a regular expression's character class: the scripts that are written without spaces."""
is_unspaced = re.compile(f"[{UNSPACED}]").match


@dataclass(frozen=True)
class Orthography:
    """`orthography.yaml` explains the fields."""

    letters: str
    leading: frozenset[str]
    abbreviations: frozenset[str]
    openers: frozenset[str]
    ordinals: bool
    length: float


@cache
def orthography(language: str) -> Orthography:
    from sacremoses.corpus import NonbreakingPrefixes  # slow to import

    code = primary(language)
    own = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_bytes()).get(code, {})
    leading, abbreviations, openers = (
        frozenset(own.get(k, "").split()) for k in ("leading", "abbreviations", "openers")
    )
    known = abbreviations.union(NonbreakingPrefixes().words(code))
    return Orthography(
        own.get("letters", ""), leading, known, openers, own.get("ordinals", False), own.get("length", 1.0)
    )
