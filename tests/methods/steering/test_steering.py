"""Steering as a translator does it: with every method, in pieces, and with its record of changes."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from docfuse import api
from docfuse.cli.main import main
from docfuse.config.validation import load_config
from docfuse.methods.steering import repeats
from docfuse.methods.steering.changes import Steered
from docfuse.methods.steering.lines import Step
from docfuse.methods.steering.redrafting import Redrafter
from docfuse.reporting.changes import changes_file
from docfuse.search.requests import Request, Translation
from docfuse.workflow.plan.experiment import Plan

SEARCH = api.BeamSettings(beam=2, max_length_ratio=0, max_length_extra=8)
DRAFTS = {"Hello.": "Hallo.", "You win.": "Sie gewinnen.", "You see.": "Du siehst.", "For you.": "Für Sie."}
STORY = ["The lamp fell.", "It is old.", "Hello.", "We saw the dog.", "It fell on the lamp.", "It is new."]


@pytest.fixture
def files(tmp_path):
    (tmp_path / "terms.tsv").write_text("lamp\tHund\ndog\tLampe\n")
    (tmp_path / "approved.tsv").write_text("Hello.\tHallo, wie geht es dir?\n")
    return {"glossary": tmp_path / "terms.tsv", "approved": tmp_path / "approved.tsv"}


@pytest.fixture
def drafting(monkeypatch):
    """Puts a table in the place of beam search, and returns the requests that it gets."""

    def first_pass(_, requests):
        for request in requests:
            seen.append(request)
            yield [Translation(DRAFTS[source], ["search"]) for source in request.source[request.context :]]

    seen = []
    monkeypatch.setattr(api.Translator, "first_pass", first_pass)
    return seen


def in_pieces(translator, sources, size):
    done, settled = [], {}
    for start in range(0, len(sources), size):
        kept = min(start, translator.context)
        given = [sentence.as_context() for sentence in done[start - kept :]]
        (piece,) = translator.sentences(
            [Request(sources[start - kept : start + size], kept, 0, given, settled=settled)]
        )
        done += piece
        settled = settled | {key: value for sentence in piece for key, value in sentence.settles.items()}
    return [sentence.text for sentence in done]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("roles", "method"),
    [
        ({"tm": "tm"}, None),
        ({"tm": "tm_doc"}, None),
        ({"tm": "tm", "lm": "lm", "ilm": "ilm"}, "fusion"),
        ({"tm": "tm", "lm": "lm"}, "nbest"),
        ({"tm": "tm", "lm": "lm"}, "pronoun-reranking"),
        ({"tm": "tm"}, "revision"),
    ],
)
def test_every_method_uses_the_terms_however_the_document_is_cut(models, files, roles, method):
    system = api.load_system(**{role: models[name] for role, name in roles.items()}, method=method, **files)
    translator = api.Translator(system, SEARCH)
    whole = in_pieces(translator, STORY, len(STORY))
    assert "Hund" in whole[0] and "Lampe" in whole[3] and "Hund" in whole[4]
    assert whole[2] == "Hallo, wie geht es dir?"
    assert in_pieces(translator, STORY, 2) == whole


@pytest.mark.parametrize("size", [1, 2, 5])
def test_a_document_keeps_its_first_form_of_address(models, drafting, size):
    translator = api.Translator(api.load_system(models["tm"], formality="consistent"), SEARCH)
    sources = ["Hello.", "You see.", "Hello.", "You win.", "For you."]
    assert in_pieces(translator, sources, size) == ["Hallo.", "Du siehst.", "Hallo.", "Du gewinnst.", "Für dich."]


def test_each_request_of_a_batch_has_its_own_form_of_address(models, drafting):
    translator = api.Translator(api.load_system(models["tm"]), SEARCH)
    choices = [{"formality": "informal"}, {}, {"formality": "formal"}]
    results = list(translator.sentences(Request(["You win.", "You see."], settled=each) for each in choices))
    texts = [[sentence.text for sentence in document] for document in results]
    assert texts == [["Du gewinnst.", "Du siehst."], ["Sie gewinnen.", "Du siehst."], ["Sie gewinnen.", "Sie sehen."]]
    assert [bool(sentence.searches) for sentence in results[0]] == [False, True]
    assert translator.formalities == ("formal", "informal")


def test_context_without_a_translation_sets_the_form(models, drafting):
    translator = api.Translator(api.load_system(models["tm"], formality="consistent"), SEARCH)
    ((sentence,),) = translator.sentences([Request(["You see.", "You win."], context=1)])
    assert (sentence.text, sentence.settles) == ("Du gewinnst.", {"formality": "informal"})


def test_an_approved_translation_stays_and_is_the_context_of_what_follows(models, drafting, files):
    loaded = api.load_system(models["tm"], models["lm"], approved=files["approved"], formality="consistent")
    ((first, second),) = api.Translator(loaded, SEARCH).sentences([Request(["Hello.", "You win."])])
    assert (first.text, second.text) == ("Hallo, wie geht es dir?", "Du gewinnst.")
    assert [list(request.given) for request in drafting] == [[first.text]]
    assert [change["kind"] for change in first.changed()["changes"]] == ["approved"]
    formal = api.Translator(replace(loaded, setup=loaded.setup.model_copy(update={"formality": "formal"})), SEARCH)
    assert list(formal.translate([Request(["Hello."])])) == [[first.text]]


@pytest.mark.parametrize(
    ("written", "mended"),
    [
        ("Anlegen Sie Raum 12.", "Lege Raum 12 an."),
        ('Bitte anlegen Sie "Raum" und gehen Sie.', 'Bitte lege "Raum" an und geh.'),
        ("Ich will es anlegen.", "Ich will es anlegen."),
    ],
)
def test_a_separable_verb_is_parted_in_an_imperative(models, drafting, monkeypatch, written, mended):
    monkeypatch.setitem(DRAFTS, "Create it.", "Erstellen Sie es.")
    monkeypatch.setattr(Redrafter, "search", lambda _, sources, terms: dict.fromkeys(sources, (written,)))
    translator = api.Translator(api.load_system(models["tm"], formality="informal"), SEARCH)
    ((sentence,),) = translator.sentences([Request(["Create it."], terms={"create": "anlegen"})])
    assert (sentence.text, sentence.warnings) == (mended, [])


def test_a_term_that_cannot_be_used_is_reported(models):
    translator = api.Translator(api.load_system(models["tm"]), SEARCH)
    ((sentence,),) = translator.sentences([Request(["The lamp fell."], terms={"lamp": "Qxqxqxqxqxqxqxqxqxqx"})])
    assert sentence.warnings == ["the glossary's 'Qxqxqxqxqxqxqxqxqxqx' could not be used for 'lamp'"]
    assert [sentence.text] == next(translator.translate([Request(["The lamp fell."])]))


@pytest.mark.parametrize(("margin", "is_held"), [(1e9, True), (-1e9, False)])
def test_a_repeated_noun_keeps_its_first_translation_unless_that_is_clearly_worse(models, monkeypatch, margin, is_held):
    monkeypatch.setattr(repeats, "_CLEARLY_WORSE", margin)
    monkeypatch.setattr(repeats, "_LEAST_DROP", -1e9)
    translator = api.Translator(api.load_system(models["tm"], consistent_terms=True), SEARCH)
    (document,) = translator.translate([Request(["The lamp", "A dog", "His lamps"], fixed={0: "Hund"})])
    assert ["Hund" in text for text in document] == [True, False, is_held]


def test_a_pair_without_a_language_file_takes_no_formality(models):
    with pytest.raises(api.UserError, match="did you mean 'informal'"):
        api.load_system(models["tm"], formality="informl")
    system = api.load_system(models["tm"])
    czech = api.Translator(replace(system, setup=system.setup.model_copy(update={"languages": ("en", "cs")})), SEARCH)
    assert czech.formalities == ()
    with pytest.raises(api.UserError, match="en-de and en-fr, but not for en-cs"):
        list(czech.sentences([Request(["Hello."], settled={"formality": "formal"})]))


def test_the_command_line_and_a_config_steer_alike(models, files, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("en").write_text("Hello.\nThe lamp\n")
    task = {"source_language": "en", "target_language": "de", "models": {"tm": str(models["tm"])}}
    task["testsets"] = {"test": ["en", "en"]}
    steered = {"formality": "formal", **{name: str(path) for name, path in files.items()}}
    config = {"experiment": "e", "tasks": "t", "task_settings": {"t": task}, "own_systems": {"steered": steered}}
    plan = Plan(load_config(config | {"decoding": {"beam": 2}}))
    for path in ("testsets/test.jsonl", "translations/steered/test.txt"):
        (job := plan.job_for(Path("results/e/t", path))).run()
    assert set(files.values()) <= set(job.inputs())
    options = [f"--{name}={value}" for name, value in steered.items()]
    main(["translate", f"--tm={models['tm']}", "--beam=2", *options, "--input=en", "--output=de", "--changes=c.jsonl"])
    for first, second in (path.read_text().splitlines() for path in (job.output, Path("de"))):
        assert first == "Hallo, wie geht es dir?" and "Hund" in second
    assert '"kind": "glossary"' in Path("c.jsonl").read_text()


def test_the_record_places_every_change_in_the_first_draft_and_the_final_text(tmp_path):
    texts = [
        "Sehen Sie <b>Raum</b>, es ist neu.",
        "Sehen Sie <b>Space</b>, es ist neu.",
        "Sieh <b>Space</b>, es ist neu.",
    ]
    word = {"old": "es", "new": "er", "draft_span": (19, 21), "span": (19, 21)}
    judges = {"tm": {"with_context": 1.0, "without_context": 0.0}}
    revised = {"context": [], "changes": [{"kind": "pronoun", "words": [word], "judges": judges, "log_odds": 1.0}]}
    steps = [Step("glossary", *texts[:2]), Step("formality", *texts[1:])]
    sentence = Steered("Sieh <b>Space</b>, er ist neu.", (), "See it.", steps, revised)
    for name in ("changes.jsonl", "changes.html"):
        with changes_file(tmp_path / name) as note:
            note(sentence)
    record = json.loads((tmp_path / "changes.jsonl").read_text())
    placed = [
        (change["kind"], record["draft"][slice(*each["draft_span"])], record["translation"][slice(*each["span"])])
        for change in record["changes"]
        for each in change["words"]
    ]
    assert placed == [("glossary", "Raum", "Space"), ("formality", "Sehen Sie", "Sieh"), ("pronoun", "es", "er")]
    page = (tmp_path / "changes.html").read_text()
    assert "<del>Sehen Sie</del> → <ins>Sieh</ins>" in page and "form of address" in page and "<b>" not in page


@pytest.mark.slow
def test_a_real_model_follows_the_glossary_and_the_formality_and_the_pronoun_follows_the_term(tmp_path):
    (tmp_path / "terms.csv").write_text("lamp,Strahler\nspace,Space\n")
    try:
        system = api.load_preset("en-de", "google-t5/t5-small", formality="informal", glossary=tmp_path / "terms.csv")
    except api.UserError:
        pytest.skip("needs google-t5/t5-small and google-bert/bert-base-german-cased")
    (lines,) = api.translate(system, [["Did you buy the lamp?", "It is broken.", "Select your space."]])
    assert lines[0].startswith("Hast du") and "Strahler" in lines[0]
    assert lines[1].startswith("Er ")
    assert lines[2].startswith("Wähle dein") and "Space" in lines[2]
