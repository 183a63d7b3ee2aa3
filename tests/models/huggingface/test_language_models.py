"""Causal LMs against transformers itself: alone, in the TM's vocabulary, and across vocabularies."""

from dataclasses import replace
from functools import cache
from itertools import product

import pytest
import torch
import transformers

import plain
import tiny
from docfuse.api import BeamSettings, Request, Translator, Usage, UserError, load_system
from docfuse.cli.main import main
from docfuse.methods.nbest import NBestSearcher
from docfuse.models.native.folder import load_model
from docfuse.models.scorer import Prompt
from docfuse.search.beam import Beams
from docfuse.search.forced import Example, make_example, sentence_scores
from docfuse.search.fusion import Static
from docfuse.search.system import System
from docfuse.subwords.vocabulary import Vocabulary, VocabularyTable
from support import BACKENDS, backend, beam_search, random_model, toy_vocabularies

WORDS = (7, 8, 9)
CONTEXT = ((7, 9), (8, 8, 9))
SCALES = (1, 0.9, 0.6)


@pytest.mark.parametrize("name", BACKENDS)
@pytest.mark.parametrize("family", ["llama", "gpt2", "gemma2"])
@pytest.mark.parametrize("budget", [200, 7])
def test_a_lines_score_is_the_librarys(pretrained, parallel, family, budget, name):
    lines, expected = [target for _, target in parallel[0]], tiny.line_scorer(pretrained(family))
    with backend(name) as device:
        system = load_system(None, pretrained(family), device=device, usage=Usage(context_tokens=budget))
        scores = sentence_scores(system, [make_example(system.models, [""], lines[: n + 1]) for n in range(5)])
    assert scores == pytest.approx([expected(lines[n], lines[:n], budget) for n in range(5)], abs=1e-4)


@pytest.mark.parametrize("name", BACKENDS)
@pytest.mark.parametrize("scales", ["1,0.6,0.4", "on-the-fly"])
def test_in_its_own_vocabulary_search_gives_the_forced_score(pretrained, tmp_path, scales, name):
    vocabulary = load_system(None, pretrained("llama")).models.vocabulary
    tm = random_model(tmp_path / "tm", vocabulary, translates=True, ending=5.0)
    with backend(name) as device:
        system = load_system(tm, pretrained("llama"), "no-context", scales, device, Usage(context_tokens=9))
        texts = [["Der Hut ist alt.", "Er war neu.", "x"], ["x"], ["Ja.", "x"]]
        prompts = [make_example(system.models, ["It is old."], lines).prompt for lines in texts]
        found = beam_search(system, prompts, BeamSettings(beam=3, max_length_ratio=0, max_length_extra=8))
        examples = [Example(prompt, each.sentences[0]) for prompt, each in zip(prompts, found, strict=True)]
        expected = [score / len(e) for score, e in zip(sentence_scores(system, examples), examples, strict=True)]
    assert system.models.text is None
    assert [each.score for each in found] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(("tm", "lm", "ilm"), [("t5", "cache", "zero"), (None, "llama", "no-context")])
def test_a_grid_with_zero_scales_equals_its_points_alone(pretrained, tmp_path, tm, lm, ilm):
    vocabulary = load_system(None, pretrained("llama")).models.vocabulary
    tm = pretrained(tm) if tm else random_model(tmp_path / "tm", vocabulary, translates=True, ending=5.0)
    models = load_system(tm, lm if lm == "cache" else pretrained(lm), ilm, device="cpu").models
    points = [(1, 0, 0), (1, 0.7, 0), (0, 1, 0.3), (0.8, 0, 0.3), (1, 0.6, 0.4)]
    options = BeamSettings(beam=3, max_length_ratio=0, max_length_extra=6)
    prompt = make_example(models, ["It is old."], ["Der Hut ist alt.", "x"]).prompt
    alone = [beam_search(System(models, Static(point)), [prompt], options)[0] for point in points]
    beams = Beams(System(models, Static(*points)), options, share=True)
    together = dict(beams.step(prompts := [replace(prompt, variant=n) for n in range(len(points))]))
    while beams.prompts:
        together.update(beams.step())
    assert [together[each].score for each in prompts] == pytest.approx([each.score for each in alone], abs=1e-4)
    assert len({each.sentences for each in alone}) > 1


@pytest.fixture(scope="module")
def toy(tmp_path_factory, vocabulary):
    """The TM writes `a`, `b` and a suffix `c`; the LM cuts the same text elsewhere, and not always alike."""
    folder = tmp_path_factory.mktemp("toy")
    table = VocabularyTable.of([*vocabulary.table.pieces[:7], "▁a", "▁b", "c"], "none")
    tm = random_model(folder / "tm", Vocabulary(table, vocabulary.subword_model), translates=True, ending=-0.5)
    with toy_vocabularies():
        yield tm, tiny.language_model(folder / "lm", "llama", ["ac bcc a cc acc b", "bc ac cc"] * 9, size=264)


@pytest.fixture(scope="module")
def ranking(toy):
    """Every translation of up to four subwords by brute force, the best first."""
    tm, lm = load_model(toy[0]), cache(tiny.line_scorer(toy[1]))
    allowed = torch.tensor([token in (plain.EOS, *WORDS) for token in range(10)])

    @cache
    def tm_scores(output):
        return (
            plain.next_log_probs(tm, [plain.EOS, *output], [7, 8, plain.EOS])
            .masked_fill(~allowed, -torch.inf)
            .log_softmax(0)
        )

    def rank(context):
        lines, found = tuple(map(tm.vocabulary.decode, context)), []
        for output in (words for length in range(1, 5) for words in product(WORDS, repeat=length)):
            text = tm.vocabulary.decode(output)
            total = plain.total(tm_scores, (*output, plain.EOS)) + SCALES[1] * lm(text, lines) - SCALES[2] * lm(text)
            found.append((total / (len(output) + 1), output))
        return sorted(found, reverse=True)

    return rank


def fused(toy, device="cpu", scales=SCALES):
    return load_system(*toy, "no-context", ",".join(map(str, scales)), device)


def limited(beam, **more):
    return BeamSettings(beam=beam, max_length_ratio=0, max_length_extra=4, **more)


def everything(system, prompt, beam):
    beams = Beams(system, limited(beam), keeps_all=True)
    ended = beams.step([prompt])
    while not ended:
        ended = beams.step()
    return ended[0][1].alternatives


@pytest.mark.parametrize("name", BACKENDS)
@pytest.mark.parametrize("context", [CONTEXT, ()])
def test_across_vocabularies_a_wide_beam_equals_brute_force(toy, ranking, context, name):
    expected, prompt = ranking(context), Prompt(((7, 8),), context)
    with backend(name) as device:
        found = everything(system := fused(toy, device), prompt, 200)
        forced = sentence_scores(system, [Example(prompt, output) for _, output in expected])
    assert [each.sentences[0] for each in found[:5]] == [output for _, output in expected[:5]]
    assert [each.score for each in found] == pytest.approx([score for score, _ in expected], abs=1e-4)
    assert forced == pytest.approx([score * (len(output) + 1) for score, output in expected], abs=1e-4)


@pytest.mark.parametrize("context", [CONTEXT, ()])
@pytest.mark.parametrize("budget", [200, 2])
@pytest.mark.parametrize(("running", "neutral"), [(True, None), (False, "b ac"), (True, "b ac")])
def test_running_text_and_a_neutral_context_give_the_librarys_scores(toy, running, neutral, budget, context):
    usage, prompt = (
        Usage(running_text=running, neutral_context=neutral, context_tokens=budget),
        Prompt(((7,),), context),
    )
    system, lm = load_system(*toy, "no-context", "1,0.9,0.6", "cpu", usage), tiny.line_scorer(toy[1])
    found, decode = everything(system, prompt, 3), system.models.vocabulary.decode
    examples = [Example(prompt, each.sentences[0]) for each in found]
    nothing = [neutral] if neutral else []
    expected = [
        tm
        + 0.9 * lm(decode(e.target), [*map(decode, context)] or nothing, budget, running)
        - 0.6 * lm(decode(e.target), nothing, budget, running)
        for e, tm in zip(examples, sentence_scores(fused(toy, scales=(1, 0, 0)), examples), strict=True)
    ]
    assert sentence_scores(system, examples) == pytest.approx(expected, abs=1e-4)
    assert [each.score * len(e) for each, e in zip(found, examples, strict=True)] == pytest.approx(expected, abs=1e-4)


def test_a_model_folder_keeps_how_its_lm_reads(toy, tmp_path):
    options = ["--running-text", "--neutral-context", "b ac"]
    assert main(["import", str(toy[1]), "--languages", "en", "de", "--output", str(tmp_path / "lm"), *options]) == 0
    examples, usage = [Example(Prompt(((7,),), CONTEXT), (8, 9))], Usage(running_text=True, neutral_context="b ac")
    off = Usage(running_text=False, neutral_context="")
    stored, told, plainly, turned_off = (
        sentence_scores(load_system(toy[0], lm, "no-context", "1,1,1", "cpu", given), examples)
        for lm, given in ((tmp_path / "lm", None), (toy[1], usage), (toy[1], None), (tmp_path / "lm", off))
    )
    assert stored == pytest.approx(told) != plainly
    assert turned_off == pytest.approx(plainly)


@pytest.mark.parametrize("sentence", [" ", "a\nb", "\udcff"])
def test_a_neutral_context_that_is_no_sentence_is_refused(toy, capsys, sentence):
    assert main(["translate", "--tm", str(toy[0]), "--lm", str(toy[1]), "--neutral-context", sentence])
    assert "one line of printable text" in capsys.readouterr().err


def test_a_usage_without_them_has_the_fingerprint_that_was_released():
    assert set(Usage().identity()) == {"source_language", "target_language", "prefix", "context_tokens"}


@pytest.mark.parametrize("is_alone", [False, True])
def test_in_one_vocabulary_they_are_said_to_be_unused(pretrained, tmp_path, caplog, is_alone):
    tm = random_model(tmp_path / "tm", load_system(None, pretrained("llama")).models.vocabulary, translates=True)
    load_system(None if is_alone else tm, pretrained("llama"), usage=Usage(running_text=True))
    assert "are not used" in caplog.text


def test_a_narrow_beam_finds_what_the_n_best_list_lacks(toy, tmp_path):
    """An LM learns that one line follows the context. The TM ranks that line far down."""
    prompt, answer = Prompt(((7, 8),), CONTEXT), (8, 7, 9, 8)
    listed = [each.sentences[0] for each in everything(load_system(toy[0]), prompt, 3)]
    model, tokenizer = (
        kind.from_pretrained(toy[1]) for kind in (transformers.AutoModelForCausalLM, transformers.AutoTokenizer)
    )
    ids, optimiser = (
        torch.tensor([[0, *tokenizer("ac\nb bc\nb ac b\n").input_ids]]),
        torch.optim.Adam(model.parameters(), 0.01),
    )
    for _ in range(80):
        optimiser.zero_grad()
        model(ids, labels=ids).loss.backward()
        optimiser.step()
    model.save_pretrained(tmp_path), tokenizer.save_pretrained(tmp_path)
    system = load_system(toy[0], tmp_path, scales="1,2,0")
    assert answer not in listed
    assert beam_search(system, [prompt], limited(3))[0].sentences == (answer,)


def test_re_ranking_picks_the_best_of_the_tms_list(toy, ranking):
    prompt, search = Prompt(((7, 8),), CONTEXT), NBestSearcher(fused(toy), limited(12))
    listed = [each.sentences[0] for each in everything(load_system(toy[0]), prompt, 12)[:12]]
    ended = search.step([prompt])
    while not ended:
        ended = search.step()
    score, best = next(entry for entry in ranking(CONTEXT) if entry[1] in listed)
    assert (ended[0][1].sentences, ended[0][1].score) == ((best,), pytest.approx(score, abs=1e-4))
    assert best != listed[0]


@pytest.mark.parametrize("rerank", [False, True])
def test_documents_are_translated_alike_alone_and_together(pretrained, parallel, rerank):
    system = load_system(
        pretrained("t5"), pretrained("llama"), "no-context", "1,0.8,0.8", usage=Usage(target_language="de")
    )
    settings = BeamSettings(beam=3, max_length_ratio=0, max_length_extra=6, rerank=rerank)
    documents = [[source for source, _ in document[:n]] for n, document in zip((3, 1, 2), parallel[::7], strict=False)]
    together = list(Translator(system, settings, 2).translate(map(Request, documents)))
    assert together == [next(Translator(system, settings).translate([Request(lines)])) for lines in documents]
    assert together != list(Translator(load_system(pretrained("t5")), settings).translate(map(Request, documents)))


@pytest.mark.parametrize(
    ("ilm", "scales", "message"),
    [("no-context", "on-the-fly", "use static scales"), ("zero", None, "`no-context` or none")],
)
def test_what_needs_one_vocabulary_says_so(toy, ilm, scales, message):
    with pytest.raises(UserError, match=message):
        load_system(*toy, ilm, scales)
