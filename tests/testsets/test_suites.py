import json
import zlib
from collections import Counter

import pytest

from docfuse.errors import UserError
from docfuse.metrics.contrastive import contrastive_accuracy
from docfuse.sources.records import EvaluationSource
from docfuse.sources.testsets import read_passages
from docfuse.testsets.passages import Passage, as_items, under_condition

ANAPHORA = "discourse-mt-enfr/test-sets/anaphora.json"


def read(name, **files):
    return read_passages(EvaluationSource(format=name, files=files), Counter())


@pytest.mark.parametrize(
    ("name", "file", "items", "versions"),
    [
        ("bawden", ANAPHORA, 200, 400),
        ("bawden", "discourse-mt-enfr/test-sets/lexical-choice.json", 200, 400),
        ("voita", "voita-consistency-enru/deixis_dev.json.xz", 500, 1000),
        ("voita", "voita-consistency-enru/lex_cohesion_dev.json.xz", 500, 1124),
        ("voita", "voita-consistency-enru/ellipsis_infl.json.xz", 500, 2520),
    ],
)
def test_a_suite_has_its_published_size(real_data, name, file, items, versions):
    found = read(name, items=real_data / file)
    assert (len(found), sum(1 + len(item.wrong) for item in found)) == (items, versions)
    assert all(item.source_context and len(item.source_context) == len(item.reference_context) for item in found)


def test_mucows_translation_suite_has_its_published_size(real_data):
    names = {"source": "text", "target": "ref", "key": "key"}
    items = read("mucow-translation", **{r: real_data / f"mucow/txt/en-de.{n}.txt" for r, n in names.items()})
    assert len(items) == 3337 and all(item.expected and item.forbidden for item in items)


@pytest.mark.parametrize("seed", range(3))
def test_without_context_bawdens_anaphora_are_at_chance(real_data, seed):
    items = read("bawden", items=real_data / ANAPHORA)
    scores = [[zlib.crc32(text.encode(), seed) for text in (*item.reference, *item.wrong)] for item in items]
    result = contrastive_accuracy(scores, [item.labels for item in items], "")
    assert result.value == pytest.approx(50, abs=0.5) and result.details["ties"] == 0
    assert [group["items"] for group in result.details["breakdowns"]["type"].values()] == [50] * 4


def test_word_senses_are_broken_down_by_sense_and_frequency(tmp_path):
    item = {"source": "Die Schlange wartet.", "reference": "The queue waits.", "ambig word": "Schlange"}
    item |= {"sense": "queue", "errors": [{"contrastive": "The snake waits."}], "origin": "news"}
    counted = item | {"frequency of sense/ambig word in wmt16": "51/900"}
    (path := tmp_path / "a.json").write_text(json.dumps([counted, item]))
    first, second = read("contrawsd", items=path)
    assert (first.wrong, first.labels) == (["The snake waits."], {"sense": "Schlange:queue", "frequency": "<=100"})
    assert second.labels == {"sense": "Schlange:queue", "corpus": "news"}
    with pytest.raises(UserError, match="not the JSON of Voita"):
        read("voita", items=path)


def test_own_items_are_checked_by_line(tmp_path):
    item = {"source": "It is old.", "reference": "Sie ist alt.", "wrong": ["Er ist alt."], "labels": {"distance": 1}}
    item |= {"source_context": "A lamp.", "reference_context": ["Eine Lampe."]}
    (path := tmp_path / "a.jsonl").write_text(json.dumps(item) + "\n\n")
    sides = (["It is old."], ["Sie ist alt."], ["A lamp."], ["Eine Lampe."], ["Er ist alt."])
    assert read("contrastive", items=path) == [Passage(*sides, {"distance": "1"})]
    with pytest.raises(UserError, match="line 1: a targeted item needs"):
        read("targeted", items=path)
    path.write_text(json.dumps(item | {"wrongs": []}))
    with pytest.raises(UserError, match="did you mean 'wrong'"):
        read("contrastive", items=path)


def test_ablation_changes_only_the_context():
    items = list(as_items([Passage(list("abcd"), list("ABCD")), Passage(list("xy"), list("XY"))], 2))
    assert ["".join(item.source_context + item.reference) for item in items] == ["aB", "abC", "bcD", "xY"]
    for condition, distinct in (("shuffled", 4), ("fixed", 1), ("none", 1)):
        changed = under_condition(items, condition)
        assert [item.document for item in changed] == [item.document for item in items]
        assert len({tuple(item.source_context) for item in changed}) == distinct
    assert not any(item.source_context or item.following for item in under_condition(items, "none"))
    assert all(a != b for a, b in zip(items, under_condition(items, "shuffled"), strict=True))
