import unicodedata

import pytest

from docfuse.errors import UserError
from docfuse.metrics.score import Score
from docfuse.testsets.passages import Passage, write_passages
from docfuse.workflow.steps.score import ScoreJob


@pytest.fixture
def chrf(tmp_path):
    write_passages(tmp_path / "set", [Passage(["s", "s"], list(pair)) for pair in ("äb", "cd", "ef")])

    def run(text):
        (tmp_path / "hyp").write_text(text)
        ScoreJob(output=tmp_path / "out", testset=tmp_path / "set", translation=tmp_path / "hyp", metric="chrf").run()
        return Score.load(tmp_path / "out").value

    return run


@pytest.mark.parametrize(
    "text", ["ä b c d e f", "ä b  c d  e f", "ä b  c d  e f ", unicodedata.normalize("NFD", "ä b c d e f")]
)
def test_an_outside_translation_may_mark_its_documents(chrf, text):
    assert chrf(text.replace(" ", "\n") + "\n") == 100


def test_an_empty_translation_is_no_boundary_and_a_cut_off_file_is_refused(chrf):
    assert chrf("ä\nb\n\n\nd\n\ne\nf\n") == chrf("ä\nb\n\nd\ne\nf\n") < 100
    with pytest.raises(UserError, match="4 translations for 6 sentences"):
        chrf("ä\nb\n\nc\nd\n\n")
