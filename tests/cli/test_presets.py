"""`--preset`, `--no-context` and `--changes`."""

import json

import pytest
from lxml import html

from docfuse import api
from docfuse.models.huggingface import hub
from docfuse.translation import presets
from support import ROOT

HOSTILE = "<script>alert(1)</script>"
DRAFTS = {"The lamp Xena fell.": "Die Lampe Xena fiel.", "It is old.": "Es ist alt.", "Hello.": "Hallo."}
TEXT = f"Hello.\n\nThe lamp {HOSTILE} fell.\nIt is old.\n"


@pytest.fixture
def preset(monkeypatch, models, tmp_path):
    """The preset en-de with a random TM, which takes every chance to change a draft."""
    method = {"kind": "revision", "caution": -1000}
    monkeypatch.setitem(presets.PRESETS, "en-de", {"tm": models["tm"], "method": method, "search": {"beam": 2}})
    monkeypatch.chdir(tmp_path)
    (tmp_path / "en").write_text(TEXT)
    return "translate", "--preset", "en-de", "--input", "en"


@pytest.fixture
def drafted(monkeypatch):
    monkeypatch.setattr(api.Translator, "drafts", lambda _, requests: [[DRAFTS[each.source[0]]] for each in requests])


def test_without_context_a_preset_is_its_tm_at_its_beam(docfuse, preset, models):
    def plain(tm, beam):
        return docfuse("translate", "--tm", models[tm], "--input", "en", "--beam", beam, "--target-context", 0)[1]

    assert docfuse(*preset, "--no-context")[1] == plain("tm", 2) != plain("tm", 12)
    assert docfuse(*preset, "--no-context", "--beam", 12)[1] == plain("tm", 12)
    assert docfuse(*preset, "--method", "{caution: 1000}")[1] == plain("tm", 2)
    found = api.translate(api.load_preset("EN_DE", context=False), [["Hello."]])
    assert next(found) == plain("tm", 2).splitlines()[:1]


def test_a_tm_replaces_the_presets_and_gets_no_context_when_told(docfuse, preset, models):
    system = api.load_system(models["tm_doc"])
    alone = api.translate(system, [[line] for line in TEXT.splitlines()], beam=2)
    assert docfuse(*preset, "--tm", models["tm_doc"], "--no-context")[1].split("\n")[:-1] == [line for (line,) in alone]


def test_the_changes_are_those_between_the_draft_and_the_output(docfuse, preset, drafted, tmp_path):
    status, output, _ = docfuse(*preset, "--changes", "changes.JSONL")
    (record,) = map(json.loads, (tmp_path / "changes.JSONL").read_text().splitlines())
    assert status == 0 and record["translation"] == output.splitlines()[3] != record["draft"] == "Es ist alt."
    assert record["sentence"] == 3
    assert record["context"] == [{"source": TEXT.splitlines()[2], "translation": output.splitlines()[2]}]
    ((word,),) = (change["words"] for change in record["changes"])
    assert record["translation"][slice(*word["span"])] == word["new"] in ("Er", "Sie") and word["old"] == "Es"
    system = api.load_preset("en-de")
    assert next(api.translate(system, [TEXT.splitlines()[2:]])) == output.splitlines()[2:]
    assert set(record["changes"][0]["judges"]["tm"]) == {"with_context", "without_context"}


def test_the_page_marks_the_word_and_keeps_text_as_text(docfuse, preset, drafted, tmp_path):
    new = docfuse(*preset, "--changes", "changes.html")[1].splitlines()[3].split()[0]
    page = html.parse(tmp_path / "changes.html")
    assert (page.xpath("//dd/del/text()"), page.xpath("//dd/ins/text()")) == (["Es"], [new])
    assert not page.xpath("//script") and HOSTILE in page.getroot().text_content()
    assert "1 of 3 sentences" in page.getroot().text_content()


def test_a_limit_on_the_context_holds_for_the_judges(docfuse, preset, drafted):
    assert docfuse(*preset, "--source-context", 0)[1].splitlines()[3] == "Es ist alt."


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (["--changes", "changes.txt"], "must end in .html or .jsonl"),
        (["--changes", "out.html", "--output", "out.html"], "also the input or the output"),
        (["--changes", "changes.html", "--method", "plain"], "does not record its changes"),
        (["--preset", "en-it"], "unknown preset 'en-it'"),
        (["--preset", "en-fr", "--no-context", "--tm", "TM"], "translates en to de; name a TM from en to fr"),
        (["--tm", "nobody/nothing", "--target-language", "fra_Latn"], "translates en to fr; name a TM from en to de"),
        (["--method", "{language_file: nowhere.yaml}"], "cannot read the language file"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(docfuse, preset, models, tmp_path, more, message):
    status, _, error = docfuse(*preset, *(str(models["tm"]) if word == "TM" else word for word in more))
    assert status == 1 and message in error and [path.name for path in tmp_path.iterdir()] == ["en"]


def test_it_says_once_what_it_will_download(monkeypatch, capsys):
    fetched = []
    monkeypatch.setattr(hub, "is_on_this_machine", fetched.__contains__)
    monkeypatch.setattr(hub, "files_of", lambda name, progress: fetched.append(str(name)))
    for preset in [*presets.PRESETS.values()] * 2:
        presets._download([preset["tm"], preset["method"]["masked_lm"]])
    said = capsys.readouterr().err.splitlines()
    assert len(said) == 2 and len(fetched) == 3 and all("".join(said).count(f"{name} (") == 1 for name in fetched)


def test_the_manuals_language_file_adds_a_pair(docfuse, preset, monkeypatch, tmp_path):
    page = (ROOT / "docs/context.md").read_text()
    (tmp_path / "en-cs.yaml").write_text(page[page.index("pronouns:\n") :].partition("```")[0])
    monkeypatch.setattr(api.Translator, "drafts", lambda _, requests: [["Ono je tady."] for _ in requests])
    assert docfuse(*preset, "--method", "{language_file: en-cs.yaml}")[1].splitlines()[3][:3] in ("On ", "Ona")
