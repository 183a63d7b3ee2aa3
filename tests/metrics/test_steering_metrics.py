"""The measures of formality and terms, on cases worked by hand, from the test sets' own files."""

import json

import pytest

from docfuse.errors import UserError
from docfuse.formats.base import Reading
from docfuse.metrics.base import Segments
from docfuse.metrics.steering import matched_accuracy, mixed_address, term_use
from docfuse.testsets.challenge import cocoa_mt, wmt_terminology


def test_matched_accuracy_counts_only_lines_that_match_one_form(tmp_path):
    lines = {"source": "Have you time?", "target": "[F]Hast du[/F] Zeit?", "flipped": "[F]Haben Sie[/F] Zeit?"}
    for role, line in lines.items():
        (tmp_path / role).write_text(f"{line}\n" * 6)
    items = list(cocoa_mt.read(Reading({role: tmp_path / role for role in lines})))
    assert items[0].reference == ["Hast du Zeit?"]
    found = ["Hast du Zeit?", "Hast , du", "Haben Sie Zeit?", "Hast du?", "Hast du Haben Sie", "Zeit?"]
    measured = matched_accuracy(Segments(found, [found], items=items))
    assert (measured.value, measured.details) == (pytest.approx(200 / 3), {"lines_matched": 3})


def test_term_use_counts_each_term_of_each_item(tmp_path):
    item = {"en": "Share the space.", "de": "Space teilen", "proper": {"space": "Space", "share": "teilen"}}
    (tmp_path / "items").write_text(f"{json.dumps(item)}\n\n{json.dumps(item)}\n")
    items, found = list(wmt_terminology.read(Reading({"items": tmp_path / "items"}))), ["Teilen Sie Spaces", "Space"]
    assert term_use(Segments(found, [found], items=items)).value == 75
    (tmp_path / "items").write_text('{"en": "a"}\n')
    with pytest.raises(UserError, match=r"line 1: .* en, de, proper"):
        list(wmt_terminology.read(Reading({"items": tmp_path / "items"})))


def test_a_document_is_mixed_if_it_has_both_forms_and_they_does_not_count():
    documents = [
        [("You see.", "Du siehst."), ("They know you.", "Sie kennen dich.")],
        [("You see.", "Du siehst."), ("Come.", "Kommen Sie.")],
        [("You see.", "Sie sehen."), ("For you.", "Für dich.")],
        [("You see.", "Sie sehen.")],
    ]
    sources, found = zip(*(pair for document in documents for pair in document), strict=True)
    numbers = [number for number, document in enumerate(documents) for _ in document]
    measured = mixed_address(Segments(found, [found], sources, documents=numbers))
    assert (measured.value, measured.details) == (50, {"documents": 4, "mixed": 2})
