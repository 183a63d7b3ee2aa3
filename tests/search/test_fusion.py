"""Properties that follow from the equations."""

import runpy

import pytest
import torch

from docfuse.api import load_system
from docfuse.models.scorer import Prediction
from docfuse.search.forced import make_example, sentence_scores
from docfuse.search.fusion import Merging, OnTheFly, Static, Step
from docfuse.search.settings import TENTHS, restricted_points
from support import ROOT


def step(tm, lm, ilm, barred=None):
    predictions = {role: Prediction(x, lambda hidden: hidden) for role, x in {"tm": tm, "lm": lm, "ilm": ilm}.items()}
    return Step(predictions, torch.zeros(tm.size(-1)) if barred is None else barred, torch.zeros(len(tm), dtype=int))


@pytest.fixture
def logits():
    return (3 * torch.randn(3, 2, 4, 50, generator=torch.Generator().manual_seed(0))).unbind()


def test_equation_1_worked_on_paper():
    tm, lm, ilm = (torch.tensor([[p]]).log() for p in ([0.5, 0.5], [0.8, 0.2], [0.2, 0.8]))
    # 0.5 * sqrt(4) against 0.5 * sqrt(1/4)
    assert Static((1, 0.5, 0.5))(step(tm, lm, ilm)).exp().flatten().tolist() == pytest.approx([0.8, 0.2])
    # The first subword is best at scale 1 (16 to 1), the second at scale 0.
    assert OnTheFly(restricted_points(TENTHS))(step(tm, lm, ilm)).exp().flatten().tolist() == pytest.approx(
        [16 / 17, 0.5]
    )


def test_on_the_fly_never_scores_below_the_tm_and_is_the_tm_when_the_lms_agree(logits):
    tm, lm, ilm = logits
    rule = OnTheFly(restricted_points(TENTHS))
    assert (rule(step(tm, lm, ilm)) >= tm.log_softmax(-1) - 1e-5).all()
    torch.testing.assert_close(rule(step(tm, lm, lm)), tm.log_softmax(-1))


def test_a_reserved_symbol_that_the_internal_lm_never_saw_takes_no_probability(logits):
    tm, lm, ilm = logits
    ilm[..., 0], barred = -60, torch.tensor([-torch.inf] + [0] * 49)
    fused = Static((1, 1, 1))(step(tm, lm, ilm, barred))
    torch.testing.assert_close(fused[..., 1:], (tm + lm - ilm)[..., 1:].log_softmax(-1))


def test_the_merging_module_starts_as_the_tm(logits):
    torch.testing.assert_close(Merging([50] * 3, 8)(step(*logits)), logits[0].log_softmax(-1))


def test_subtracting_the_lm_without_context_leaves_the_tm_until_there_is_context(models):
    pmi, alone = (
        load_system(models["tm"], models["lm"], "no-context", "1,0.7,0.7"),
        load_system(models["tm"], scales="1,0,0"),
    )
    examples = [make_example(pmi.models, ["It is old."], [*before, "Er ist alt."]) for before in ([], ["Der Hut."])]
    (first, second), (expected, _) = sentence_scores(pmi, examples), sentence_scores(alone, examples)
    assert first == pytest.approx(expected, abs=1e-4)
    assert second != pytest.approx(expected, abs=1e-2)


def test_the_example_rule_fuses_only_where_the_tm_is_unsure():
    path = ROOT / "examples" / "when_unsure.py"
    rule = runpy.run_path(str(path))["WhenUnsure"](scale=0.5, confidence=0.7)
    tm, lm, ilm = (torch.tensor([p]).log() for p in ([[0.5, 0.5], [0.9, 0.1]], [[0.8, 0.2]] * 2, [[0.2, 0.8]] * 2))
    assert rule(step(tm, lm, ilm)).exp().flatten().tolist() == pytest.approx([0.8, 0.2, 0.9, 0.1])
    assert len(path.read_text().splitlines()) <= 30
