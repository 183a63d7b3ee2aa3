"""The cached, batched engine against the plain equations and brute force, on a toy vocabulary."""

from dataclasses import replace
from itertools import product

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import plain
from docfuse.api import load_system
from docfuse.errors import UserError
from docfuse.models.ensemble import load_ensemble
from docfuse.models.scorer import Prompt
from docfuse.search.beam import Beams
from docfuse.search.constrained import ConstrainedBeams, search_each
from docfuse.search.forced import Example, sentence_scores
from docfuse.search.fusion import FusionRule, Learned, OnTheFly, Static
from docfuse.search.settings import TENTHS, BeamSettings, Grid, restricted_points
from docfuse.search.system import System
from docfuse.subwords.vocabulary import Vocabulary, VocabularyTable
from support import BACKENDS, backend, beam_search, random_models, toy_vocabularies

WORDS = (7, 8, 9)
ALLOWED = torch.tensor([token in (plain.EOS, *WORDS) for token in range(10)])
COARSE = Grid(tm=[0.5, 1], lm=[0, 1], ilm=[0, 0.5]).points()
PER_SUBWORD = torch.rand(3, 10, generator=torch.Generator().manual_seed(0))


def learned():
    rule = Learned(10, restricted=False, per_subword=True)
    rule.load_state_dict({"scales": PER_SUBWORD})
    return rule


RULES = {
    "static": (Static((0.9, 0.6, 0.3)), plain.equation_1((0.9, 0.6, 0.3), ALLOWED)),
    "on-the-fly": (OnTheFly(restricted_points(TENTHS)), plain.equation_2([(1, k, k) for k in TENTHS], ALLOWED)),
    "unrestricted": (OnTheFly(COARSE), plain.equation_2(COARSE, ALLOWED)),
    "learned": (learned(), plain.equation_1(PER_SUBWORD.double(), ALLOWED)),
}
sentence = st.lists(st.sampled_from(WORDS), min_size=1, max_size=5).map(tuple)
with_context = st.builds(Prompt, st.tuples(sentence), st.lists(sentence, max_size=2).map(tuple))
window = st.lists(sentence, min_size=1, max_size=3).map(lambda source: Prompt(tuple(source), sentences=len(source)))


@pytest.fixture(scope="module")
def toy(tmp_path_factory, vocabulary):
    table = VocabularyTable.of([*vocabulary.table.pieces[:7], "▁a", "▁b", "▁c"], "none")
    with toy_vocabularies():
        yield random_models(tmp_path_factory.mktemp("toy"), Vocabulary(table, vocabulary.subword_model), ending=-0.5)


def both(toy, tm, rule, device="cpu"):
    folders = toy[tm], toy["lm"], toy["ilm"]
    system = System(load_ensemble(*folders, device=device), RULES[rule][0])
    return system, lambda p: plain.scorer(folders, RULES[rule][1], p.source, p.context, p.sentences)


def same(found, expected):
    assert tuple(token for words in found.sentences for token in (*words, plain.EOS)) == expected[1]
    assert found.score == pytest.approx(expected[0], abs=1e-4)


@pytest.mark.parametrize("name", BACKENDS)
@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("tm", ["tm", "tm_doc"])
@settings(max_examples=5)
@given(data=st.data(), beam=st.sampled_from([1, 2, 4]), stopping=st.sampled_from(["leader", "fairseq"]))
def test_search_equals_the_plain_equations_whenever_a_sentence_joins(toy, tm, rule, name, data, beam, stopping):
    prompts = data.draw(st.lists(with_context if tm == "tm" else window, min_size=2, max_size=4, unique=True))
    joins = {prompt: data.draw(st.sampled_from([0, 0, 1, 5])) for prompt in prompts}
    options, found = BeamSettings(beam=beam, stopping=stopping, max_length_ratio=0, max_length_extra=12), {}
    with backend(name) as device:
        system, scorer = both(toy, tm, rule, device)
        beams = Beams(system, options, share=data.draw(st.booleans()))
        for step in range(50):
            if (joining := [prompt for prompt in prompts if joins[prompt] == step]) or beams.prompts:
                found.update(beams.step(joining))
    for prompt in prompts:
        same(found[prompt], plain.beam_search(scorer(prompt), beam, 12, prompt.sentences, stopping))


@pytest.mark.parametrize("ilm", ["no-context", "zero", None])
@pytest.mark.parametrize("scales", ["0.9,0.6,0", "0.8,0.5,0.5", "0,0.4,0.7", "on-the-fly"])
def test_joined_output_layers_equal_the_rule_itself(toy, ilm, scales):
    class Plainly(FusionRule):
        def forward(self, step):
            return system.rule(step)

    system = load_system(toy["tm"], toy["lm"], ilm, scales if ilm or "," not in scales else "0.9,0.6,0")
    prompts, options = [Prompt(((7, 8),), ((9, 9), (8,))), Prompt(((9,),))], BeamSettings(beam=3)
    fast, slow = (beam_search(each, prompts, options) for each in (system, System(system.models, Plainly())))
    assert [found.sentences for found in fast] == [found.sentences for found in slow]
    assert [found.score for found in fast] == pytest.approx([found.score for found in slow], abs=1e-5)


@pytest.mark.parametrize("name", BACKENDS)
@pytest.mark.parametrize("precision", ["fastest", "bf16"])
def test_lower_precisions_score_their_output_nearly_as_fp32_does(models, name, precision):
    prompts = [Prompt(((300 + n, 400, 500 - n),), ((600 - n, 310),)) for n in range(20)]
    with backend(name) as device:
        system = load_system(models["tm"], models["lm"], models["ilm"], "1,0.4,0.4", device)
        found = beam_search(system, prompts, BeamSettings(beam=3, precision=precision))
    examples = [Example(prompt, each.sentences[0]) for prompt, each in zip(prompts, found, strict=True)]
    exact = [score / len(example) for score, example in zip(sentence_scores(system, examples), examples, strict=True)]
    error = max(abs(each.score - score) for each, score in zip(found, exact, strict=True))
    assert error < 0.15
    assert (error < 1e-4) == ((name, precision) == ("portable", "fastest"))


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize(
    ("tm", "prompt", "limit"),
    [("tm", Prompt(((7, 8),), ((9, 9), (8,))), 4), ("tm_doc", Prompt(((9,), (8, 7)), sentences=2), 2)],
)
def test_a_wide_beam_equals_brute_force(toy, rule, tm, prompt, limit):
    system, scorer = both(toy, tm, rule)
    (found,) = beam_search(system, [prompt], BeamSettings(beam=300, max_length_ratio=0, max_length_extra=limit))
    same(found, plain.brute_force(scorer(prompt), WORDS, limit, prompt.sentences))


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("tm", ["tm", "tm_doc"])
def test_forced_scores_equal_the_plain_equations(toy, tm, rule):
    system, scorer = both(toy, tm, rule)
    examples = [
        Example(Prompt(((7,), (8, 9), (9,)), ((8, 8, 7), (9,))), (7, 9)),
        Example(Prompt(((8,),)), (9, 7, 7, 8)),
    ]
    for example, score in zip(examples, sentence_scores(system, examples), strict=True):
        seen = example.prompt if tm == "tm_doc" else Prompt(example.prompt.source[-1:], example.prompt.context)
        assert score == pytest.approx(plain.total(scorer(seen), (*example.target, plain.EOS)), abs=1e-4)


@pytest.mark.parametrize("name", BACKENDS)
def test_a_grid_runs_each_model_once_for_each_prefix_that_it_can_tell_apart(toy, name):
    """Where its scale is 0, it tells apart only their lengths."""
    options, contexts, points = BeamSettings(beam=3), [((9,),), ((8, 8),)], [*COARSE, (0, 1, 0.5), (0, 0.2, 0)]
    prompts = [Prompt(((7, 8),), context, variant=n) for context in contexts for n in range(len(points))]
    prefixes, alone = {"tm": set(), "lm": set(), "ilm": set()}, []

    def note(prompt, outputs):
        for (role, seen), scale in zip(prefixes.items(), points[prompt.variant], strict=True):
            context = prompt.context if role == "lm" else ()
            seen.update((context, *tokens) if scale else len(tokens) for tokens in outputs)

    with backend(name) as device:
        models = load_ensemble(toy["tm"], toy["lm"], toy["ilm"], device)
        for prompt in prompts:
            beams = Beams(System(models, Static(points[prompt.variant])), options)
            note(prompt, [()])
            ended = beams.step([replace(prompt, variant=0)])
            while not ended:
                note(prompt, beams._live.tokens[beams._live.total > -torch.inf].tolist())
                ended = beams.step()
            alone.append(ended[0][1])
        beams = Beams(System(models, Static(*points)), options, share=True)
        together = dict(beams.step(prompts))
        while beams.prompts:
            together.update(beams.step())
    assert [together[prompt].sentences for prompt in prompts] == [found.sentences for found in alone]
    assert [together[prompt].score for prompt in prompts] == pytest.approx([found.score for found in alone], abs=1e-5)
    assert len({found.sentences for found in alone}) > 1
    assert beams.evaluated == {role: len(seen) for role, seen in prefixes.items()}


def test_nan_is_an_error(toy):
    class Broken(FusionRule):
        def forward(self, step):
            return step.tm.log_probs.sqrt()

    with pytest.raises(UserError, match="NaN"):
        beam_search(System(load_ensemble(toy["tm"]), Broken()), [Prompt(((7,),))], BeamSettings())


def test_a_rule_may_apply_a_document_tms_output_layer_itself(toy):
    class Own(FusionRule):
        def forward(self, step):
            return step.normalise(step.tm.output_layer(step.tm.hidden))

    models, prompts = load_ensemble(toy["tm_doc"]), [Prompt(((9,), (8, 7)), sentences=2), Prompt(((7,),))]
    own, static = (
        beam_search(System(models, rule), prompts, BeamSettings(beam=3)) for rule in (Own(), Static((1, 0, 0)))
    )
    assert [found.sentences for found in own] == [found.sentences for found in static]


def holds(output, required):
    return all(any(output[n : n + len(ids)] == ids for ids in own for n in range(len(output))) for own in required)


@pytest.mark.parametrize("rule", ["static", "learned"])
def test_a_wide_constrained_search_equals_brute_force(toy, rule):
    wishes = [(), (((9, 7),),), (((7, 7, 8), (9, 9)),), (((8,),), ((7, 9), (9, 8, 9))), (((7, 7, 7, 7, 7),),)]
    prompts = [Prompt(((7, 8),), ((9, 9),), required=required) for required in wishes]
    system, scorer = both(toy, "tm", rule)
    options = BeamSettings(beam=120, max_length_ratio=0, max_length_extra=4, length_exponent=0)
    found, scores = search_each(ConstrainedBeams(system, options), prompts, batch_size=3), scorer(prompts[0])
    outputs = [(*words, plain.EOS) for length in range(1, 5) for words in product(WORDS, repeat=length)]
    for prompt in prompts[:-1]:
        same(found[prompt], max((plain.total(scores, each), each) for each in outputs if holds(each, prompt.required)))
    assert found[prompts[-1]].sentences == ()  # the phrase is longer than a translation may be


@settings(max_examples=5)
@given(required=st.lists(st.lists(sentence, min_size=1, max_size=2).map(tuple), max_size=2).map(tuple), source=sentence)
def test_a_narrow_constrained_search_always_writes_its_phrases(toy, required, source):
    system, scorer = both(toy, "tm", "static")
    prompt, options = Prompt((source,), required=required), BeamSettings(beam=2, max_length_extra=30)
    best = search_each(ConstrainedBeams(system, options), [prompt], batch_size=1)[prompt]
    output = (*best.sentences[0], plain.EOS)
    assert holds(output, required)
    assert best.score == pytest.approx(plain.total(scorer(prompt), output) / len(output), abs=1e-4)
