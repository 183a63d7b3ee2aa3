"""How the input is cut into blocks."""

from types import SimpleNamespace

from docfuse import api
from docfuse.formats.segments import Segment
from docfuse.translation.pipeline import Pipeline
from docfuse.translation.stream import groups


def sizes(sentences, length, batch, is_waiting=None):
    """The blocks of documents that each have `length` sentences. A `batch` of 0 is for sentences that wait for none."""
    sentence = SimpleNamespace(source="It is old.")
    segments = (Segment([], starts_document=n > 0 and n % length == 0) for n in range(sentences))
    prepared = (SimpleNamespace(segment=segment, sentences=[sentence]) for segment in segments)
    return [group.size for group in groups(prepared, 500, batch, is_waiting)]


def test_blocks_double_if_they_fill_the_batch():
    assert sizes(1500, 1500, batch=0) == sizes(1500, 2, batch=10) == [64, 128, 256, 500, 500, 52]


def test_long_documents_come_in_blocks_that_give_long_parts():
    assert sizes(1500, 1500, batch=10) == sizes(1500, 300, batch=10) == [640, 640, 220]
    assert sizes(41_000, 41_000, batch=2000) == [40_000, 1000]


def test_a_block_does_not_wait_for_a_pipe_to_fill_the_batch():
    assert sizes(200, 200, batch=10, is_waiting=lambda: True) == [64, 128, 8]


def test_a_large_batch_gets_large_blocks(system, monkeypatch):
    seen = []
    monkeypatch.setattr("docfuse.translation.pipeline.groups", lambda _, usual, *__: seen.append(usual) or ())
    for batch in (100, 2000, 2100, 24_000):
        list(Pipeline(system, api.BeamSettings(), batch).translate([]))
    assert seen == [5000, 10_000, 10_000, 40_000]
