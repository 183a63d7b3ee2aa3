"""The list of challenge sets. To add one, write its module in `challenge/` and list it here."""

from pkgutil import resolve_name

from docfuse.testsets.suite import Suite

# Each entry is `module:record`.
_ENTRIES = [
    "contrapro:SUITE",
    "mt_geneval:SUITE",
    "own:CONTRASTIVE",
    "own:TARGETED",
    "bawden:SUITE",
    "voita:SUITE",
    "word_senses:CONTRAWSD",
    "word_senses:MUCOW",
    "mucow_translation:SUITE",
    "cocoa_mt:SUITE",
    "wmt_terminology:SUITE",
]
_ALL: list[Suite] = [resolve_name(f"docfuse.testsets.challenge.{entry}") for entry in _ENTRIES]
SUITES = {suite.name: suite for suite in _ALL}
CONTRASTIVE = tuple(suite.name for suite in _ALL if suite.kind == "contrastive")
TARGETED = tuple(suite.name for suite in _ALL if suite.kind == "targeted")
