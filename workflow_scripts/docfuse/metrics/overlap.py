"""BLEU and chrF, with sacreBLEU's defaults for the target language."""

import logging
import re
import shlex
import sys
from collections.abc import Sequence
from functools import cache

import numpy as np
from sacrebleu.metrics import BLEU, CHRF
from sacrebleu.metrics.base import Metric

from docfuse.corpus.languages import bleu_tokeniser
from docfuse.errors import UserError
from docfuse.metrics.base import Array, Measurement, Segments

_EAST_ASIAN = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3]")


def _measure(metric: Metric, segments: Segments) -> Measurement:
    # These two methods are private, but sacreBLEU's own significance tests use them in the same way.
    statistics = metric._extract_corpus_statistics(segments.hypothesis, segments.references)
    return Measurement(
        np.array(statistics, dtype=float),
        lambda totals: metric._compute_score_from_stats(totals.astype(int).tolist()).score,
        metric.get_signature().format(),
    )


@cache
def sacrebleu_for(language: str) -> BLEU:
    """sacreBLEU's BLEU as its command makes it with `-l`. Japanese and Korean need packages that it leaves optional."""
    tokeniser = bleu_tokeniser(language)
    try:
        return BLEU(tokenize=tokeniser)
    except RuntimeError as error:
        command = shlex.join([sys.executable, "-m", "pip", "install", f"sacrebleu[{str(tokeniser)[:2]}]"])
        raise UserError(f"BLEU for '{language}' needs the tokeniser {tokeniser}; install it with: {command}") from error


def warn_if_unsegmented(lines: Sequence[str], language: str) -> None:
    """Warn if the text is Chinese, Japanese or Korean although the target language says otherwise."""
    text = "".join(lines[:100])
    if not bleu_tokeniser(language) and 3 * len(_EAST_ASIAN.findall(text)) > len(text):
        problem = "the references seem to be Chinese, Japanese or Korean, for which BLEU has its own tokenisers"
        logging.getLogger(__name__).warning("%s; give --target-language zh, ja or ko", problem)


def bleu(segments: Segments) -> Measurement:
    return _measure(sacrebleu_for(segments.languages[1]), segments)


def bleu_of(totals: Array) -> float:
    """BLEU from statistics that the caller has already summed."""
    return BLEU()._compute_score_from_stats(totals.astype(int).tolist()).score


def chrf(segments: Segments) -> Measurement:
    return _measure(CHRF(), segments)


def document_bleu(segments: Segments) -> Measurement:
    """BLEU with each document joined into one line. A document's statistics are stored at its first sentence."""
    spans = segments.spans()
    hypothesis, *references = (
        [" ".join(lines[span.start : span.stop]) for span in spans]
        for lines in (segments.hypothesis, *segments.references)
    )
    whole = bleu(Segments(hypothesis, references, languages=segments.languages))
    statistics = np.zeros((len(segments.hypothesis), whole.statistics.shape[1]))
    statistics[[span.start for span in spans]] = whole.statistics
    return Measurement(statistics, whole.aggregate, f"documents|{whole.signature}", needs_whole_documents=True)
