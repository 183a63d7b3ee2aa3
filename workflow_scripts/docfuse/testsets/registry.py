"""The list of challenge sets. To add one, write its module in `challenge/` and list it here."""

from docfuse.testsets.challenge import bawden, contrapro, mt_geneval, mucow_translation, own, voita, word_senses

_ALL = [
    contrapro.SUITE,
    mt_geneval.SUITE,
    own.CONTRASTIVE,
    own.TARGETED,
    bawden.SUITE,
    voita.SUITE,
    word_senses.CONTRAWSD,
    word_senses.MUCOW,
    mucow_translation.SUITE,
]
SUITES = {suite.name: suite for suite in _ALL}
CONTRASTIVE = tuple(suite.name for suite in _ALL if suite.kind == "contrastive")
TARGETED = tuple(suite.name for suite in _ALL if suite.kind == "targeted")
