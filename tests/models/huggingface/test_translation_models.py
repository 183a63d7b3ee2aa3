"""Each family of translation model against transformers itself."""

import json
import shutil

import pytest
import torch
import transformers

from docfuse.api import BeamSettings, Request, Translator, Usage, UserError, load_system
from docfuse.models.native.scorers import TranslationScorer
from docfuse.search.forced import make_example, sentence_scores
from docfuse.search.settings import MergingScales
from docfuse.search.system import System, untrained_rule
from docfuse.subwords.foreign import OFFSET
from support import BACKENDS, backend, beam_search

FAMILIES = {
    "marian": (Usage(), ""),
    "marian-multi": (Usage(target_language="deu"), ">>deu<< "),
    **dict.fromkeys(["t5", "flan-t5", "mt5", "umt5"], (Usage(target_language="fr"), "translate English to French: ")),
    "m2m": (Usage(source_language="en", target_language="de"), ""),
    "nllb": (Usage(source_language="eng_Latn", target_language="deu_Latn"), ""),
}
PAIR = (["Everyone is here."], ["Alle sind hier."])


@pytest.mark.parametrize("name", [*BACKENDS, "replayed"])
@pytest.mark.parametrize("family", FAMILIES)
def test_scores_and_greedy_output_are_the_librarys(pretrained, parallel, family, name):
    folder, (usage, prefix), pairs = pretrained(family), FAMILIES[family], [*parallel[0][:3], *parallel[9][2:5]]
    with backend(name) as device:
        system = load_system(folder, device=device, usage=usage)
        scores = sentence_scores(system, [make_example(system.models, [s], [t]) for s, t in pairs])
        settings = BeamSettings(beam=1, max_length_ratio=0, max_length_extra=9, stopping="fairseq")
        (lines,) = Translator(system, settings, 4).translate([Request([source for source, _ in pairs])])
    assert isinstance(system.models.scorers["tm"], TranslationScorer) == (
        family != "umt5"
    )  # which runs in transformers

    tags = {"src_lang": usage.source_language, "tgt_lang": usage.target_language} if usage.source_language else {}
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **tags)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder).requires_grad_(False)
    barred = [
        n - OFFSET for n in system.models.vocabulary.reserved if n >= OFFSET and n - OFFSET < model.config.vocab_size
    ]
    for (source, target), score, line in zip(pairs, scores, lines, strict=True):
        inputs = tokenizer(prefix + source, text_target=target, return_tensors="pt")
        log_probs = model(**inputs).logits[0].double().log_softmax(dim=-1)
        each = log_probs.gather(1, inputs["labels"].T)[bool(tags) :]  # a language tag is given, not predicted
        assert score == pytest.approx(float(each.sum()), abs=1e-4)
        start = torch.tensor([[model.config.decoder_start_token_id, *inputs.pop("labels")[0, : bool(tags)]]])
        options = {"suppress_tokens": [n for n in barred if n != tokenizer.eos_token_id], "min_new_tokens": 1}
        found = model.generate(**inputs, decoder_input_ids=start, max_new_tokens=9, num_beams=1, **options)
        assert line.split() == tokenizer.decode(found[0, start.size(1) :], skip_special_tokens=True).split()
    assert len(set(lines)) > 1


def on_both_engines(folder, monkeypatch, tmp_path, **options):
    """The system on our engine, and the same in transformers."""
    ours = load_system(folder, **options)
    monkeypatch.setattr("docfuse.models.huggingface.converted.cache_folder", lambda: tmp_path / "empty")
    monkeypatch.setattr("docfuse.models.huggingface.model.fits", lambda _: False)
    theirs = load_system(folder, **options)
    assert [isinstance(each.models.scorers["tm"], TranslationScorer) for each in (ours, theirs)] == [True, False]
    return ours, theirs


def test_a_source_tag_may_follow_the_end_symbol(pretrained, monkeypatch, tmp_path):
    """NLLB's tokenizer first put it there, and models that were fine-tuned then still need that."""
    settings = shutil.copytree(pretrained("nllb"), tmp_path / "nllb") / "tokenizer_config.json"
    settings.write_text(json.dumps(json.loads(settings.read_text()) | {"legacy_behaviour": True}))
    systems = on_both_engines(settings.parent, monkeypatch, tmp_path, usage=FAMILIES["nllb"][0])
    assert len(systems[0].models.scorers["tm"].framing.after_source) == 2
    ours, theirs = (sentence_scores(each, [make_example(each.models, *PAIR)]) for each in systems)
    assert ours == pytest.approx(theirs, abs=1e-4)


def test_a_merging_module_reads_the_states_that_transformers_gives(pretrained, monkeypatch, tmp_path):
    """So one that was fitted while T5 ran in transformers still holds."""
    options = {"lm": "cache", "ilm": "zero", "scales": "1,0.1,0.1", "usage": FAMILIES["t5"][0]}
    scores = []
    for system in on_both_engines(pretrained("t5"), monkeypatch, tmp_path, **options):
        torch.manual_seed(0)
        rule = untrained_rule(system.models, MergingScales())
        torch.nn.init.normal_(rule.output.weight)
        example = make_example(system.models, ["Hello.", *PAIR[0]], ["Alle hier.", *PAIR[1]])
        scores.append(sentence_scores(System(system.models, rule), [example]))
    assert scores[0] == pytest.approx(scores[1], abs=1e-3)


@pytest.mark.parametrize("family", ["flan-t5", "umt5", "nllb"])
def test_a_beams_cache_follows_its_reordering(pretrained, family):
    system = load_system(pretrained(family), usage=FAMILIES[family][0])
    examples = [
        make_example(system.models, [text], ["x"]) for text in ("It is old.", "Here is my lamp. It is.", "Hello")
    ]
    found = beam_search(
        system, [e.prompt for e in examples], BeamSettings(beam=4, max_length_ratio=1, max_length_extra=4)
    )
    forced = [type(e)(e.prompt, each.sentences[0]) for e, each in zip(examples, found, strict=True)]
    expected = [score / len(e) for score, e in zip(sentence_scores(system, forced), forced, strict=True)]
    assert [each.score for each in found] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("family", "usage", "message"),
    [
        ("nllb", Usage(), "--source-language"),
        ("nllb", Usage(source_language="eng_Latn", target_language="de"), "--target-language.*deu_Latn"),
        ("marian-multi", Usage(), "--target-language.*deu, nld"),
        ("t5", Usage(target_language="cs"), "--prefix"),
        ("llama", Usage(), "is a language model, so it cannot be the TM"),
    ],
)
def test_what_cannot_be_inferred_is_asked_for_by_name(pretrained, family, usage, message):
    with pytest.raises(UserError, match=message):
        load_system(pretrained(family), usage=usage)


def test_an_imported_folder_remembers_its_languages(pretrained, docfuse, tmp_path):
    (text := tmp_path / "text").write_text("It is old.\n")
    tags = ["--source-language=eng_Latn", "--target-language=deu_Latn"]
    assert docfuse("import", pretrained("nllb"), "--languages", "en", "de", *tags, "--output", tmp_path / "m")[0] == 0
    imported = docfuse("translate", "--tm", tmp_path / "m", "--input", text, "--beam=2")
    assert imported == docfuse("translate", "--tm", pretrained("nllb"), *tags, "--input", text, "--beam=2")
    assert imported[0] == 0 and imported[1].strip()
