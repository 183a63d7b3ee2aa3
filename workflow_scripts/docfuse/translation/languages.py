"""Which language pair a named TM translates. It is known before any model is loaded."""

import re
from pathlib import Path

from docfuse.corpus.languages import language_of
from docfuse.errors import UserError
from docfuse.models.manifest import Usage, read_any_manifest
from docfuse.subwords.vocabulary import MANIFEST

_IN_NAME = re.compile(r"opus-mt-(?:tc-\w+-)?([a-z]{2})-([a-z]{2})$")
_IN_PREFIX = re.compile(r"translate (\w+) to (\w+)", re.IGNORECASE)


def pair_of(tm: Path | None, usage: Usage, wanted: tuple[str, str] | None = None) -> tuple[str, str]:
    """The pair that a model folder states, or the user, or the model's name or prefix; or else English to German.

    `wanted` is the pair that the caller depends on, if any.
    """
    stated = read_any_manifest(tm) if tm and (tm / MANIFEST).exists() else usage
    shown = _IN_NAME.search(str(tm)) or _IN_PREFIX.search(usage.prefix or "")
    usual = shown.groups() if shown else wanted or ("en", "de")
    codes = (stated.source_language or usual[0], stated.target_language or usual[1])
    source, target = (language_of(code, ()) or code for code in codes)  # deu_Latn is de
    if wanted and (source, target) != wanted:
        raise UserError(f"{tm} translates {source} to {target}; name a TM from {' to '.join(wanted)}")
    return source, target
