"""The context-aware architectures, as random models: search against forced scoring, the TM and the equations."""

import json
from dataclasses import replace

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file

import plain
from docfuse.errors import UserError
from docfuse.models.contextual import DESIGNS
from docfuse.models.contextual.earlier import Earlier
from docfuse.models.contextual.parts import Gate
from docfuse.models.ensemble import load_ensemble
from docfuse.models.manifest import read_manifest
from docfuse.models.native.folder import load_model
from docfuse.models.scorer import Prompt
from docfuse.search.documents import Translator
from docfuse.search.forced import Example, passage_examples, sentence_scores
from docfuse.search.requests import Request
from docfuse.search.settings import BeamSettings, Context, StaticScales
from docfuse.search.system import assemble
from docfuse.testsets.passages import Passage
from support import BACKENDS, backend, beam_search, random_model, second_step, stepped

GATED = [name for name, design in DESIGNS.items() if design.has_gate]
READING = [name for name, design in DESIGNS.items() if design.reads != "nothing"]
REACH = 4
SHORT = BeamSettings(beam=3, max_length_ratio=0, max_length_extra=5)


@pytest.fixture(scope="module")
def folders(tmp_path_factory, vocabulary):
    """Each architecture on a pre-norm TM, and with the suffix `post` on a post-norm one."""
    folder, found = tmp_path_factory.mktemp("architectures"), {}
    for seed, suffix in enumerate(("", " post")):
        tm = random_model(folder / f"tm{suffix}", vocabulary, translates=True, seed=seed, ending=5.0, encoder_layers=2)
        found |= {name + suffix: second_step(folder / (name + suffix), tm, name, REACH) for name in DESIGNS}
        found["tm" + suffix] = tm
    return found


def examples_of(models, parallel):
    """Sentences with any amount of context, of which some is long enough to be read in a group of its own."""
    long = [tuple(" ".join(side) for side in zip(*parallel[2], strict=True)), *parallel[3][:2]]
    return list(passage_examples(models, map(Passage.of, [*parallel[:2], long])))


def forced(scorer, examples):
    """Each example is scored alone, so nothing is padded."""
    return [scorer.force([each.prompt], [each.target]).log_probs[0].cpu() for each in examples]


def assert_same(ours, theirs):
    torch.testing.assert_close(torch.cat(ours), torch.cat(theirs), atol=2e-4, rtol=0)


@pytest.mark.parametrize("name", BACKENDS)
@pytest.mark.parametrize("norm", ["", " post"])
@pytest.mark.parametrize("design", DESIGNS)
def test_search_steps_and_batches_give_the_scores_of_a_sentence_alone(folders, parallel, design, norm, name):
    with backend(name) as device:
        models = load_ensemble(folders[design + norm], device=device)
        scorer, examples = models.scorers["tm"], examples_of(models, parallel)
        alone = forced(scorer, examples)
        assert_same(stepped(scorer, examples), alone)
        batch = scorer.force([each.prompt for each in examples], [each.target for each in examples]).log_probs.cpu()
        assert_same([rows[: len(each)] for rows, each in zip(batch, examples, strict=True)], alone)


@pytest.mark.parametrize("norm", ["", " post"])
@pytest.mark.parametrize("design", GATED)
def test_with_its_gates_shut_it_is_the_sentence_level_tm(folders, parallel, design, norm):
    models, tm = load_ensemble(folders[design + norm]), load_ensemble(folders["tm" + norm]).scorers["tm"]
    scorer, examples = models.scorers["tm"], examples_of(models, parallel)
    expected = forced(tm, examples)
    assert (torch.cat(stepped(scorer, examples)) - torch.cat(expected)).abs().max() > 0.1
    for gate in (module for module in scorer.network.modules() if isinstance(module, Gate)):
        gate.bias.fill_(-1e4)
    assert_same(stepped(scorer, examples), expected)


@pytest.mark.parametrize("design", READING)
def test_without_context_it_is_the_sentence_level_tm(folders, parallel, design):
    models = load_ensemble(folders[design])
    alone = [Example(Prompt(each.prompt.source[-1:]), each.target) for each in examples_of(models, parallel)]
    assert_same(stepped(models.scorers["tm"], alone), forced(load_ensemble(folders["tm"]).scorers["tm"], alone))


def changes(scorer, side, distance):
    """Whether another sentence at this distance changes the prediction."""
    sentences = [tuple(range(20 + 7 * n, 24 + 7 * n)) for n in range(7)]
    prompt = Prompt(tuple(sentences), tuple(sentences[:-1]))
    other = list(getattr(prompt, side))
    other[len(sentences) - 1 - distance] = (90, 91, 92)
    one, two = forced(scorer, [Example(each, (30, 31)) for each in (prompt, replace(prompt, **{side: tuple(other)}))])
    return not torch.allclose(one, two, atol=1e-5)


@pytest.mark.parametrize("design", [name for name in DESIGNS if name != "selected_context"])
def test_it_reads_the_sentences_that_it_should_and_no_others(folders, design):
    scorer, reads = load_ensemble(folders[design]).scorers["tm"], DESIGNS[design].reads
    for side, is_read in (("source", reads != "nothing"), ("context", reads == "both")):
        assert [changes(scorer, side, distance) for distance in range(1, 7)] == [is_read] * REACH + [False] * 2


def test_selected_context_reads_only_the_sentences_that_it_chose(folders, monkeypatch):
    scorer = load_ensemble(folders["selected_context"]).scorers["tm"]
    monkeypatch.setattr(scorer.network, "scores", lambda _: torch.tensor([[0.0, 2, 1, 3]]))
    assert [changes(scorer, "source", distance) for distance in range(1, 6)] == [False, True, False, True, False]


def test_the_two_attentions_in_the_decoder_differ(folders, parallel):
    """Their random weights are the same."""
    one, other = (load_ensemble(folders[f"{kind}_attention"]) for kind in ("sequential", "parallel"))
    example = examples_of(one, parallel)[2:3]
    assert not torch.allclose(*forced(one.scorers["tm"], example), *forced(other.scorers["tm"], example), atol=1e-3)


def test_an_open_topic_cache_favours_the_subwords_of_earlier_translations(folders, tmp_path):
    scorer = load_ensemble(second_step(tmp_path / "model", folders["tm"], "topic_cache", fresh=True)).scorers["tm"]
    scorer.network.gate.bias.fill_(1e4)
    scorer.network.topics.zero_()  # every subword is then equally topical
    example = [Example(Prompt(((20,), (21,)), ((40, 41, 40),)), ())]
    own = forced(load_ensemble(folders["tm"]).scorers["tm"], example)[0][0].exp()
    weights = torch.full_like(own, 1 / len(own))
    weights[[40, 41, plain.EOS]] += 1
    torch.testing.assert_close(forced(scorer, example)[0][0].exp(), own * weights / (own @ weights))


@pytest.mark.parametrize("design", DESIGNS)
def test_fused_beam_search_is_the_plain_one(folders, models, parallel, design):
    """`replayed` asks for the fixed step of a GPU, which must leave these models to the plain one."""
    with backend("replayed"):
        ensemble, scales = load_ensemble(folders[design], models["lm"], models["ilm"]), (1, 0.5, 0.3)
        system = assemble(ensemble, StaticScales(values=scales))
        prompts = [each.prompt for each in examples_of(ensemble, parallel)[:4]]
        found = beam_search(system, prompts, SHORT)
    rule = plain.equation_1(scales, system.barred == 0)
    for prompt, best in zip(prompts, found, strict=True):

        def scores(output, prompt=prompt):
            return rule(*(forced(s, [Example(prompt, output)])[0][-1].double() for s in ensemble.scorers.values()))

        score, output = plain.beam_search(scores, 3, 5)
        assert (*best.sentences[0], plain.EOS) == output and best.score == pytest.approx(score, abs=1e-3)


@pytest.mark.parametrize("design", ["gated_encoder", "han", "continuous_cache", "topic_cache"])
def test_a_document_is_translated_in_order_after_its_own_output(folders, parallel, design):
    system = assemble(load_ensemble(folders[design]), None)
    source = [english for document in parallel[:3] for english, _ in document]
    encoded, written = [tuple(system.models.vocabulary.encode(text)) for text in source], []
    for end in range(1, len(source) + 1):
        (best,) = beam_search(system, [Prompt(tuple(encoded[:end]), tuple(written))], SHORT)
        written.append(best.sentences[0])
    (lines,) = Translator(system, SHORT).search([Request(source)])
    assert [found.target for (found,) in lines] == written


@pytest.mark.parametrize("strategy", ["last-sentence", "full-segment", "reference"])
def test_every_strategy_searches_one_sentence_at_a_time(folders, parallel, strategy):
    system, passage = assemble(load_ensemble(folders["han"]), None), Passage.of(parallel[0])
    settings = SHORT.model_copy(update={"context": Context(strategy=strategy)})
    (lines,) = Translator(system, settings).search([Request.of(passage)])
    examples = [Example(found.prompt, found.target) for (found,) in lines]
    means = [total / len(each) for total, each in zip(sentence_scores(system, examples), examples, strict=True)]
    assert [found.best.score for (found,) in lines] == pytest.approx(means, abs=1e-3)
    assert len(lines) == len(passage.source) and any(each.prompt.context for each in examples)


@pytest.mark.parametrize("design", DESIGNS)
def test_the_manifest_counts_the_stored_parameters(folders, design):
    stored = load_file(folders[design] / "weights.safetensors")
    stored.pop("noise", None)
    assert read_manifest(folders[design]).parameters == sum(values.numel() for values in stored.values())


def test_only_a_model_with_parts_has_the_newer_format(folders, tmp_path):
    old, new = (json.loads((folders[name] / "manifest.json").read_text()) for name in ("tm", "han"))
    assert (old["format_version"], new["format_version"]) == (1, 2) and new.keys() - old.keys() == {"parts"}
    (tmp_path / "manifest.json").write_text(json.dumps(new | {"parts": {"design": "hann", "chosen": 2}}))
    with pytest.raises(UserError, match="did you mean 'han'"):
        load_model(tmp_path)


def test_training_cannot_go_on_from_a_model_that_reads_context(folders, models, tmp_path):
    for tm in (folders["han"], folders["noise_encoder"], models["tm_doc"]):
        with pytest.raises(UserError, match="needs a sentence-level TM"):
            second_step(tmp_path / "model", tm, "flat")


@given(st.lists(st.lists(st.lists(st.integers(1, 99), min_size=1, max_size=70), max_size=3), min_size=1, max_size=5))
def test_the_earlier_sentences_are_laid_out_nearest_first(contexts):
    earlier = Earlier.of(contexts, 3)
    found = earlier.read(lambda chosen: earlier.sentences(chosen)[0].cumsum(dim=1)[..., None], 1)
    for context, states, distance in zip(contexts, *found, strict=True):
        nearest = list(enumerate(reversed(context), 1))
        expected = [(back, sum(line[: n + 1])) for back, line in nearest for n in range(len(line))]
        padding = [(0, 0)] * (len(distance) - len(expected))
        assert list(zip(distance.tolist(), states[:, 0].tolist(), strict=True)) == expected + padding


@pytest.mark.parametrize("design", DESIGNS)
def test_every_added_part_gets_a_finite_gradient_in_mixed_precision(folders, parallel, design):
    models = load_ensemble(folders[design])
    scorer, examples = models.scorers["tm"], examples_of(models, parallel)
    scorer.network.requires_grad_(True).train()
    with torch.autocast(models.device.type, torch.bfloat16):
        logits = scorer.force([each.prompt for each in examples], [each.target for each in examples]).logits
    logits.float().log_softmax(dim=-1)[..., 30].sum().backward()
    idle = {name for name, p in scorer.network.named_parameters() if p.grad is None or not p.grad.isfinite().all()}
    assert idle == ({"encoder.distances.weight"} if design == "noise_encoder" else set())


@pytest.mark.parametrize(("with_lm", "words", "read"), [(False, 40, 6), (True, 10, 6), (True, 40, 1)])
def test_only_sentences_that_a_model_reads_as_one_text_must_fit_its_positions(
    tmp_path, vocabulary, with_lm, words, read
):
    """With 100 positions, the LM can read two sentences of 10 subwords before a third, but not two of 40."""
    tm, lm = (
        random_model(tmp_path / str(n), vocabulary, translates=not n, context=2 * n, max_positions=100) for n in (0, 1)
    )
    models = load_ensemble(second_step(tmp_path / "cache", tm, "continuous_cache", 6), lm if with_lm else None)
    system, lines = (
        assemble(models, StaticScales(values=(1, 1, 0)) if with_lm else None),
        [" ".join(["ist"] * words)] * 7,
    )
    settings = SHORT.model_copy(update={"max_length_extra": 30})
    (((found,),),) = Translator(system, settings).search([Request(lines, 6, given=lines[:6])])
    assert (len(found.prompt.source), len(found.prompt.context)) == (7, read)
    (*_, example) = passage_examples(models, [Passage(lines, lines)])
    assert len(example.prompt.context) == read
