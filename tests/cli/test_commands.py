import json
import subprocess
import sys

import pytest
import sacrebleu

from docfuse.search.settings import LearnedScales, ScalesFile

FIRST, SECOND = "Here is my lamp.\nHello!\n", "It is old.\nWe had to laugh.\n"


@pytest.fixture
def translate(docfuse, models, tmp_path):
    def run(text, *arguments):
        (tmp_path / "in put.txt").write_bytes(text.encode())
        fused = ("--tm", models["tm"], "--lm", models["lm"], "--ilm", models["ilm"], "--beam", 2)
        fused += ("--scales", "0.3,1,0.2")  # the LM leads, so that context shows
        return docfuse("translate", *fused, "--input", tmp_path / "in put.txt", *arguments)

    return run


def test_blank_lines_stay_in_place_and_end_the_context(translate, models):
    command = [sys.executable, "-m", "docfuse", "translate", "--tm", models["tm"], "--beam", "2"]
    output = subprocess.run(command, input=b"A\n\nB\n   \nC", capture_output=True, check=True).stdout
    assert [bool(line) for line in output.removesuffix(b"\n").split(b"\n")] == [True, False, True, False, True]

    first, second = translate(FIRST)[1], translate(SECOND)[1]
    assert translate(f"\n{FIRST}\n\n{SECOND}".replace("\n", "\r\n"))[1] == f"\n{first}\n\n{second}"
    assert translate(FIRST + SECOND)[1] != first + second


def test_docids_end_the_context_and_a_short_file_loses_nothing(translate, tmp_path):
    ids, output = tmp_path / "ids", tmp_path / "out"
    ids.write_text("a\na\nb\nb\n")
    assert translate(FIRST + SECOND, "--docids", ids, "--output", output)[0] == 0
    assert output.read_text() == (expected := translate(FIRST)[1] + translate(SECOND)[1])
    status, _, error = translate(FIRST + SECOND + "More.\n", "--docids", ids, "--output", output)
    assert (status, output.read_text()) == (1, expected)
    assert "ids has 4 lines" in error and "has 5 lines" in error


def test_output_follows_a_link_and_goes_into_a_folder(translate, tmp_path):
    (link := tmp_path / "link").symlink_to(tmp_path / "real")
    translate(FIRST, "--output", link)
    assert link.is_symlink() and (tmp_path / "real").read_text() == translate(FIRST)[1]
    (tmp_path / "de").mkdir()
    translate(FIRST, "--output", tmp_path / "de")
    assert (tmp_path / "de" / "in put.txt").read_text() == link.read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--scales", "1,0.4"], "three numbers"),
        (["--scales", "1,nan,0"], "three numbers"),
        (["--input", "nowhere.txt"], "nowhere.txt: No such file"),
        (["--lm", "/nowhere"], "not a model folder"),
        (["--device", "abacus"], "unknown device"),
    ],
)
def test_a_mistake_is_one_message(translate, arguments, message):
    status, output, error = translate("Hi.\n", *arguments)
    assert (status, output, error.count("\n")) == (1, "", 1)
    assert message in error


def test_models_and_scales_must_fit_together(docfuse, translate, models, tmp_path):
    assert "cannot be the TM" in docfuse("translate", "--tm", models["lm"])[2]
    assert "--ilm" in docfuse("translate", "--tm", models["tm"], "--lm", models["lm"], "--scales", "1,0.4,0.4")[2]
    stored = ScalesFile(scales=LearnedScales(restricted=True, per_subword=True), vocabulary="another")
    (tmp_path / "scales.json").write_text(stored.model_dump_json())
    assert "learned for other models" in translate("Hi.\n", "--scales", tmp_path)[2]
    stored = stored.model_copy(update={"models": {"tm": "model", "lm": "model", "ilm": "zero"}})
    (tmp_path / "scales.json").write_text(stored.model_dump_json())
    assert "fitted with --tm MODEL --lm MODEL --ilm zero" in translate("Hi.\n", "--scales", tmp_path)[2]


def test_score(docfuse, planted, tmp_path):
    references = (planted / "test.de").read_text().splitlines()
    hypotheses = [line.replace(" er ", " es ").replace("heute", "jetzt") for line in references]
    (tmp_path / "hyp").write_text("\n".join(hypotheses) + "\n")
    files = ("--source", planted / "test.en", "--reference", planted / "test.de", "--hypothesis", tmp_path / "hyp")
    scores = json.loads(docfuse("score", "--metrics", "bleu,chrf,pronoun-f1,formality-f1", "--json", *files)[1])
    assert scores["bleu"]["score"] == pytest.approx(sacrebleu.corpus_bleu(hypotheses, [references]).score)
    assert scores["chrf"]["score"] == pytest.approx(sacrebleu.corpus_chrf(hypotheses, [references]).score)
    assert scores["bleu"]["low"] < scores["bleu"]["score"] < scores["bleu"]["high"]
    assert "tok:13a" in scores["bleu"]["signature"]
    assert scores["pronoun-f1"]["score"] < scores["formality-f1"]["score"] == 100

    assert (
        docfuse("score", "--metrics", "pronoun-f1", "--target-language", "it", *files)[1]
        == "pronoun-f1\tnot applicable\n"
    )
    assert "--source" in docfuse("score", "--metrics", "pronoun-f1", *files[2:])[2]
    (tmp_path / "hyp").write_text("\n".join(hypotheses[:-1]) + "\n")
    assert "must match" in docfuse("score", *files)[2]


def test_contrast_finds_a_model_without_context_exactly_at_chance(docfuse, planted, models):
    result = json.loads(docfuse("contrast", planted / "pronouns", "--tm", models["tm"], "--json")[1])["contrastive-acc"]
    assert result["score"] == pytest.approx(100 / 3)
    assert [group["items"] for group in result["breakdowns"]["pronoun"].values()] == [20, 20, 20]
    assert set(result["breakdowns"]["distance"]) == {"1", "2"}


def test_read(docfuse, tmp_path):
    (tmp_path / "en").write_text("One\tword\n\n\nTwo\nThree")
    (tmp_path / "de").write_text("Eins\n\n\nZwei\nDrei\n")
    status, output, error = docfuse("read", tmp_path / "en", tmp_path / "de")
    assert (status, output) == (0, "1\tOne word\tEins\n2\tTwo\tZwei\n2\tThree\tDrei\n")
    assert error == "3 sentences in 2 documents\n1 sentences with control characters replaced\n"
    assert docfuse("read", tmp_path / "de")[1] == "1\tEins\n2\tZwei\n2\tDrei\n"
