import pytest
import sacrebleu
import torch

from docfuse.api import BeamSettings, Request, Translator
from docfuse.corpus.shards import Shard
from docfuse.corpus.testsets import Passage, write_passages
from docfuse.experiment.jobs import GridPlan
from docfuse.experiment.recipes import Fitting
from docfuse.models.ensemble import load_ensemble
from docfuse.models.folder import load_model
from docfuse.models.manifest import Training
from docfuse.search.forced import passage_examples, sentence_scores
from docfuse.search.settings import Grid, LearnedScales, MergingScales, StaticScales
from docfuse.search.system import System, assemble, untrained_rule
from docfuse.tuning.grid import choose, search_shard
from docfuse.tuning.learning import fit_rule
from docfuse.tuning.mini_attention import train_estimate

SETTINGS = BeamSettings(beam=2)


@pytest.fixture(scope="module")
def ensemble(models):
    return load_ensemble(models["tm"], models["lm"], models["ilm"])


@pytest.fixture(scope="module")
def passages(parallel):
    return [Passage.of(document) for document in parallel[:18:6]]


def translate(ensemble, scales, passages):
    return list(Translator(assemble(ensemble, scales), SETTINGS).translate(map(Request.of, passages)))


def likelihood(system, passages):
    return sum(sentence_scores(system, list(passage_examples(system.models, passages))))


def grid_search(folder, ensemble, candidates, passages, settings, shards=1):
    write_passages(valid := folder / "valid.jsonl", passages)
    plan = GridPlan(candidates=[scales.values for scales in candidates], valid=valid, documents=None, decoding=settings)
    return choose(ensemble, plan, sum(search_shard(ensemble, plan, shard, "grid") for shard in Shard.all(shards)))


def test_the_papers_grid_has_1331_points():
    assert len(set(Grid().points())) == 11**3
    assert len(Grid().points(has_ilm=False)) == 11**2


@pytest.mark.parametrize("shards", [1, 5])
def test_grid_search_finds_the_point_that_wrote_the_references(tmp_path, ensemble, passages, shards):
    candidates = [StaticScales(values=point) for point in Grid(tm=[1], lm=[0, 0.3, 0.6], ilm=[0, 0.3]).points()]
    references = translate(ensemble, candidates[3], passages)
    planted = [Passage(passage.source, lines) for passage, lines in zip(passages, references, strict=True)]
    best, trials = grid_search(tmp_path, ensemble, candidates, planted, SETTINGS, shards)
    assert best.scales == candidates[3]
    for trial in trials:
        lines = [line for document in translate(ensemble, trial.scales, passages) for line in document]
        expected = sacrebleu.corpus_bleu(lines, [[line for document in references for line in document]])
        assert trial.bleu == pytest.approx(expected.score)


def test_ties_go_to_the_references_likelihood(tmp_path, ensemble, passages):
    candidates = [StaticScales(values=(scale, 0, 0)) for scale in (1, 0.1, 0.5)]  # alike to greedy search
    best, trials = grid_search(tmp_path, ensemble, candidates, passages, BeamSettings(beam=1))
    assert len({trial.bleu for trial in trials}) == 1
    assert best.scales == max(candidates, key=lambda c: likelihood(assemble(ensemble, c), passages)) != candidates[0]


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
