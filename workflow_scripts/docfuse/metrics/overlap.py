"""BLEU and chrF, with sacreBLEU's defaults."""

import numpy as np
from sacrebleu.metrics import BLEU, CHRF
from sacrebleu.metrics.base import Metric

from docfuse.metrics.base import Array, Measurement, Segments


def _measure(metric: Metric, segments: Segments) -> Measurement:
    # These two methods are private, but sacreBLEU's own significance tests use them in the same way.
    statistics = metric._extract_corpus_statistics(segments.hypothesis, segments.references)
    return Measurement(
        np.array(statistics, dtype=float),
        lambda totals: metric._compute_score_from_stats(totals.astype(int).tolist()).score,
        metric.get_signature().format(),
    )


def bleu(segments: Segments) -> Measurement:
    return _measure(BLEU(), segments)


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
    whole = bleu(Segments(hypothesis, references))
    statistics = np.zeros((len(segments.hypothesis), whole.statistics.shape[1]))
    statistics[[span.start for span in spans]] = whole.statistics
    return Measurement(statistics, whole.aggregate, f"documents|{whole.signature}", needs_whole_documents=True)
