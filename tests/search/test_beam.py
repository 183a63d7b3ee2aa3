"""The cached, batched engine against the plain equations and brute force, on a toy vocabulary."""

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import plain
from docfuse.errors import UserError
from docfuse.models.ensemble import load_ensemble
from docfuse.models.scorer import Prompt
from docfuse.search.beam import beam_search
from docfuse.search.forced import Example, sentence_scores
from docfuse.search.fusion import FusionRule, Learned, OnTheFly, Static
from docfuse.search.settings import TENTHS, BeamSettings, Grid, restricted_points
from docfuse.search.system import System
from docfuse.subwords.vocabulary import Vocabulary, VocabularyTable
from support import random_models

WORDS = (7, 8, 9)
ALLOWED = torch.tensor([token in (plain.EOS, *WORDS) for token in range(10)])
COARSE = Grid(tm=[0.5, 1], lm=[0, 1], ilm=[0, 0.5]).points()
PER_SUBWORD = torch.rand(3, 10, generator=torch.Generator().manual_seed(0))
DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU"))]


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
    return random_models(tmp_path_factory.mktemp("toy"), Vocabulary(table, vocabulary.subword_model), ending=-0.5)


def both(toy, tm, rule, device="cpu"):
    folders = toy[tm], toy["lm"], toy["ilm"]
    system = System(load_ensemble(*folders, device=device), RULES[rule][0])
    return system, lambda p: plain.scorer(folders, RULES[rule][1], p.source, p.context, p.sentences)


def same(found, expected):
    assert tuple(token for words in found.sentences for token in (*words, plain.EOS)) == expected[1]
    assert found.score == pytest.approx(expected[0], abs=1e-4)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("tm", ["tm", "tm_doc"])
@settings(max_examples=6)
@given(data=st.data(), beam=st.sampled_from([1, 2, 4]), stopping=st.sampled_from(["leader", "fairseq"]))
def test_search_equals_the_plain_equations(toy, tm, rule, device, data, beam, stopping):
    prompts = data.draw(st.lists(with_context if tm == "tm" else window, min_size=2, max_size=4))
    system, scorer = both(toy, tm, rule, device)
    options = BeamSettings(beam=beam, stopping=stopping, max_length_ratio=0, max_length_extra=12)
    for prompt, found in zip(prompts, beam_search(system, prompts, options), strict=True):
        same(found, plain.beam_search(scorer(prompt), beam, 12, prompt.sentences, stopping))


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


def test_each_sentence_of_a_batch_can_have_its_own_scales(toy):
    models, options = load_ensemble(toy["tm"], toy["lm"], toy["ilm"]), BeamSettings(beam=3)
    prompts = [Prompt(((7, 8),), ((9,),), variant=variant) for variant in range(len(COARSE))]
    together = beam_search(System(models, Static(*COARSE)), prompts, options)
    alone = [beam_search(System(models, Static(point)), prompts[:1], options)[0] for point in COARSE]
    assert [found.score for found in together] == pytest.approx([found.score for found in alone], abs=1e-5)
    assert len({found.sentences for found in together}) > 1


def test_nan_is_an_error(toy):
    class Broken(FusionRule):
        def forward(self, step):
            return step.tm.log_probs.sqrt()

    with pytest.raises(UserError, match="NaN"):
        beam_search(System(load_ensemble(toy["tm"]), Broken()), [Prompt(((7,),))], BeamSettings())
