"""The whole paper at toy size, from download to report: `make rehearsal`. Its scores mean nothing."""

import os

import pytest

from support import random_comet, read_tsv

pytestmark = pytest.mark.skipif(not os.environ.get("DOCFUSE_TEST_REHEARSAL"), reason="over 1,000 jobs: make rehearsal")


def test_every_table_of_all_four_tasks_is_built_offline_after_fetch(paper, sentences):
    comet, _ = random_comet(paper.server.folder, [{"src": text, "mt": text, "ref": text} for text in sentences[:50]])
    paper.run("fetch", comet=comet)
    paper.server.requests.clear()
    paper.run("--keep-going", comet=comet)
    assert not paper.server.requests

    tables = {path.stem: read_tsv(path) for path in (paper.results / "tables").glob("*.tsv")}
    assert set(tables) == {f"table{number}" for number in range(1, 14)}
    reasons = ("not applicable", "undefined", "no access to LLaMA 13B")
    assert all(cell["value"] or cell["note"] in reasons for t in tables.values() for cell in t)
    # Italian has no re-ranking; without parallel documents, there are no document TMs.
    for task, systems in {"news": 18, "subtitles": 18, "ted": 16, "ecommerce": 12}.items():
        for metric in ("bleu", "comet"):
            assert (
                sum(bool(c["value"]) for c in tables["table1"] if (c["task"], c["metric"]) == (task, metric)) == systems
            )
    assert "Figure 1" in (paper.results / "report.html").read_text()
    assert "Nothing to be done" in paper.run(comet=comet)
