import pytest
import torch

from docfuse.models.ensemble import load_ensemble
from docfuse.models.manifest import Training
from docfuse.models.native.folder import load_model
from docfuse.search.forced import passage_examples, sentence_scores
from docfuse.search.settings import LearnedScales, MergingScales
from docfuse.search.system import System, untrained_rule
from docfuse.testsets.passages import Passage
from docfuse.training.recipes import Fitting
from docfuse.tuning.learning import fit_rule
from docfuse.tuning.mini_attention import train_estimate


@pytest.fixture(scope="module")
def ensemble(models):
    return load_ensemble(models["tm"], models["lm"], models["ilm"])


@pytest.fixture(scope="module")
def passages(parallel):
    return [Passage.of(document) for document in parallel[:18:6]]


def likelihood(system, passages):
    return sum(sentence_scores(system, list(passage_examples(system.models, passages))))


def fitted(ensemble, scales, passages, rate=0.05):
    torch.manual_seed(0)
    system = System(ensemble, untrained_rule(ensemble, scales))
    fit_rule(system, passage_examples(ensemble, passages), Fitting(updates=150, batch=256, learning_rate=rate))
    return system


def test_learned_scales_reach_the_likelihoods_maximum(ensemble, passages):
    system = fitted(ensemble, LearnedScales(restricted=True, per_subword=False), passages)
    found = likelihood(system, passages)
    for scale in torch.linspace(-1, 1, 21):
        system.rule.scales.data.fill_(scale)
        assert likelihood(system, passages) <= found + 0.5


def test_more_freedom_fits_better(ensemble, passages):
    kinds = [LearnedScales(restricted=r, per_subword=p) for r, p in ((True, False), (True, True), (False, True))]
    shared, per_subword, free = (likelihood(fitted(ensemble, kind, passages), passages) for kind in kinds)
    assert shared < per_subword < free
    assert shared < likelihood(fitted(ensemble, MergingScales(), passages, rate=0.01), passages)


def test_mini_self_attention_trains_only_its_new_modules(models, parallel):
    tm, text = load_model(models["tm"]), [target for document in parallel for _, target in document]
    fitting = Fitting(updates=40, batch=256, learning_rate=0.02)
    estimate = train_estimate(tm, text[100:], text[:100], fitting, Training(seed=1, label_smoothing=0.1))
    old, new = tm.network.state_dict(), estimate.network.state_dict()
    assert all("mini_attention" in name or torch.equal(value, old[name]) for name, value in new.items())
    training = estimate.manifest.training
    assert training.best.perplexity < 0.8 * training.curve[0].perplexity
