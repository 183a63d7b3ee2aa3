"""Scoring stretches of given translations with a sentence-level TM, for judges that compare versions of a sentence."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import torch

from docfuse.models.ensemble import Ensemble
from docfuse.models.native import forcing
from docfuse.models.native.forcing import Stretch
from docfuse.models.native.scorers import TranslationScorer
from docfuse.models.scorer import Ids, Prompt, Scorer
from docfuse.search.prompts import batches

_BATCH_ROWS, _BATCH_TOKENS, _OUTPUT_ROWS = 64, 2048, 128


class _Pass(NamedTuple):
    """What the TM reads in one row of a batch."""

    source: Ids
    target: Ids


def stretch_scores(models: Ensemble, stretches: Iterable[Stretch]) -> dict[Stretch, float]:
    """Return each stretch's summed log-probability."""
    if isinstance(tm := models.scorers["tm"], TranslationScorer):
        return forcing.log_probs(tm, stretches)
    return plain_scores(tm, stretches)


def plain_scores(tm: Scorer, stretches: Iterable[Stretch]) -> dict[Stretch, float]:
    """The same with any scorer, in padded batches."""
    inputs: dict[Ids, list[Ids]] = {}
    passes: dict[_Pass, list[Stretch]] = {}
    for stretch in sorted(dict.fromkeys(stretches), key=lambda each: -len(each.target)):
        # A longer input predicts all that its beginning does.
        own, known = stretch.target[:-1], inputs.setdefault(stretch.source, [])
        if (covering := next((ids for ids in known if ids[: len(own)] == own), None)) is None:
            known.append(covering := own)
        passes.setdefault(_Pass(stretch.source, covering), []).append(stretch)
    found: dict[Stretch, float] = {}
    for batch in batches(passes, lambda each: len(each.source) + len(each.target), _BATCH_ROWS, _BATCH_TOKENS):
        found |= _log_probs(tm, {each: passes[each] for each in batch})
    return found


@torch.no_grad()
def _log_probs(tm: Scorer, passes: Mapping[_Pass, Sequence[Stretch]]) -> dict[Stretch, float]:
    prediction = tm.force([Prompt((each.source,)) for each in passes], [each.target for each in passes])
    needs: dict[tuple[int, int], list[tuple[Stretch, int]]] = {}
    for row, group in enumerate(passes.values()):
        for stretch in group:
            for position, subword in enumerate(stretch.target[stretch.first :], stretch.first):
                needs.setdefault((row, position), []).append((stretch, subword))
    sums, places = {stretch: 0.0 for group in passes.values() for stretch in group}, list(needs)
    # The output layer is dear, so it runs only where a score is needed.
    for part in (places[start : start + _OUTPUT_ROWS] for start in range(0, len(places), _OUTPUT_ROWS)):
        hidden = prediction.hidden[[row for row, _ in part], [position for _, position in part]]
        for place, log_probs in zip(part, prediction.output_layer(hidden).log_softmax(dim=-1).cpu(), strict=True):
            for stretch, subword in needs[place]:
                sums[stretch] += float(log_probs[subword])
    return sums
