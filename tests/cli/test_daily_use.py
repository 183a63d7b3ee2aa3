import json
import subprocess
import sys

import pytest
import yaml

from docfuse import api
from docfuse.config.validation import load_config
from docfuse.translation import stream
from docfuse.workflow.plan.experiment import Plan

LINES = ["Here is my lamp.", "Hello!", "It is old.", "We had to laugh.", "Where is the hat?"]
FILM = """1
00:00:01,000 --> 00:00:02,500 X1:10
<i>Here is my lamp.</i>

2
00:00:03,000 --> 00:00:04,000
♪ ♪

7
00:00:05,000 --> 00:00:06,000
- Hello!
- {\\an8}It is old.

"""


@pytest.fixture
def fused(models):
    return ["--tm", models["tm"], "--lm", models["lm"], "--ilm", models["ilm"], "--scales", "0.3,1,0.2", "--beam", "3"]


@pytest.fixture
def translate(docfuse, fused, tmp_path):
    def run(text, *arguments):
        (tmp_path / "input").write_text(text)
        status, output, error = docfuse("translate", *fused, "--input", tmp_path / "input", *arguments)
        assert status == 0, error
        return output

    return run


def test_subtitles_keep_their_timings_and_markup_and_are_one_document(translate):
    expected = FILM
    for old, new in zip(LINES[:3], translate("\n".join(LINES[:3])).splitlines(), strict=True):
        expected = expected.replace(old, new)
    assert translate(FILM.replace("\n", "\r\n")) == expected
    assert f"}}{translate(LINES[2])}" not in expected


def test_the_n_best_and_the_subwords_scores_agree_with_the_search(translate):
    text = f"{LINES[0]}\n{LINES[2]}\n\n{LINES[1]}\n"
    rows = list(map(json.loads, translate(text, "--nbest", 3, "--subword-scores").splitlines()))
    assert [row["translation"] for row in rows] == translate(text).splitlines()
    for found in (sentence for row in rows for sentence in row["sentences"]):
        scores, subwords = [each["score"] for each in found["nbest"]], found["subwords"]
        assert len(scores) > 1 and scores == sorted(scores, reverse=True)
        assert sum(each["score"] for each in subwords) / len(subwords) == pytest.approx(scores[0], abs=1e-3)
        assert set(subwords[0]["models"]) == {"tm", "lm", "ilm"} and subwords[0]["scales"] == [0.3, 1, 0.2]


@pytest.mark.parametrize("tm", ["tm", "tm_doc"])
def test_a_file_read_in_blocks_translates_as_it_does_whole(translate, models, monkeypatch, tm):
    text = "\n".join([*LINES, "", *LINES[::-1]])
    whole = translate(text, "--tm", models[tm])
    monkeypatch.setattr(stream, "FIRST", 2)
    monkeypatch.setattr(stream, "MOST", 2)
    assert translate(text, "--tm", models[tm]) == whole


def test_a_document_comes_back_while_the_pipe_is_open(translate, fused):
    command = [sys.executable, "-m", "docfuse", "translate", *fused, "--progress"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, text=True, **pipes) as process:
        print(f"{LINES[0]}\n", file=process.stdin, flush=True)
        assert process.stdout.readline() == translate(LINES[0])
        assert "1/1" in process.communicate(timeout=60)[1]


def test_paragraphs_are_warned_of_or_split(translate, caplog):
    paragraph = " ".join(LINES[:3])
    assert translate(paragraph) == " ".join(translate("\n".join(LINES[:3])).splitlines()) + "\n"
    assert translate(paragraph, "--split-sentences") == translate(paragraph) and "--split" not in caplog.text
    translate(paragraph, "--no-split-sentences")
    assert "--split-sentences" in caplog.text


def test_the_python_interface(translate, models):
    system = api.load_system(models["tm"], models["lm"], models["ilm"], "0.3,1,0.2")
    assert list(api.translate(system, [LINES, []], beam=3)) == [translate("\n".join(LINES)).splitlines(), []]
    candidates = ["Sie ist alt.", "Er ist alt."]
    scores = api.score(system, "It is old.", candidates, target_context=["Hier ist meine Lampe."])
    assert len(set(scores)) == 2 and scores != api.score(system, "It is old.", candidates)
    with pytest.raises(api.UserError, match="a list of sentences"):
        list(api.translate(system, ["One sentence."]))


def test_init_writes_a_config_that_keeps_its_sets_apart(docfuse, planted, tmp_path):
    arguments = ("init", planted / "parallel.en", planted / "parallel.de", "--languages", "en", "de")
    status, _, counts = docfuse(*arguments, "--output", tmp_path / "mine.yaml")
    assert status == 0 and "in 300 documents" in counts
    text = (tmp_path / "mine.yaml").read_text()
    config = load_config(yaml.safe_load(text))
    parts = [range(300)[slice(*source.selection)] for _, source in config.task_settings["en_de"].sources()]
    assert sorted(number for part in parts for number in part) == list(range(300))
    assert len(text.splitlines()) <= 25 and Plan(config).reported == ["table1"]
    assert "exists" in docfuse(*arguments, "--output", tmp_path / "mine.yaml")[2]


def test_own_test_sets_are_scored(docfuse, models, tmp_path):
    item = {"source": "It is old.", "labels": {"kind": "it"}}
    versions = [f"{pronoun} ist alt." for pronoun in ("Er", "Sie")]
    items = [item | {"reference": a, "wrong": [b], "expected": a.split()[0]} for a, b in (versions, versions[::-1])]
    (path := tmp_path / "mine.jsonl").write_text("".join(json.dumps(each) + "\n" for each in items))
    assert json.loads(docfuse("contrast", path, "--tm", models["tm"], "--json")[1])["contrastive-acc"]["score"] == 50
    (tmp_path / "output").write_text("Er ist alt.\nEs ist alt.\n")
    scored = docfuse("score", "--metrics", "targeted-acc", "--items", path, "--hypothesis", tmp_path / "output")
    assert scored[1].startswith("targeted-acc\t50.00")


def test_a_config_in_a_windows_encoding_is_named(docfuse, tmp_path):
    (path := tmp_path / "mine.yaml").write_text("# Grüße", encoding="utf-16")
    assert "mine.yaml is not UTF-8" in docfuse("run", "--configfile", path)[2]


@pytest.mark.parametrize("arguments", [("table1", "--configfile=nope.yaml"), ("-c2", "--configfile", "table1", "-n")])
def test_a_missing_config_is_named(docfuse, arguments):
    status, _, errors = docfuse("run", *arguments)
    assert status == 1 and "there is no config file" in errors
