"""A checkpoint that fairseq's own commands made, against fairseq."""

import os
import subprocess
from pathlib import Path

import pytest
import torch
from sentencepiece import SentencePieceProcessor

import tiny
from docfuse.api import BeamSettings, Request, Translator, load_system
from docfuse.files import read_json
from docfuse.search.forced import make_example, sentence_scores


@pytest.mark.parametrize("kind", ["joint", "separate"])
def test_scores_and_greedy_output_are_fairseqs(fairseq_python, docfuse, parallel, tmp_path, kind):
    pairs = [segment for document in parallel[:120] for segment in document]
    for side, language in enumerate(("en", "de")):
        text = [line for pair in pairs for line in (pair if kind == "joint" else [pair[side]])]
        tiny.sentencepiece(model := tmp_path / f"{language}.spm", text, 300)
        cut = SentencePieceProcessor(model_file=str(model)).encode([pair[side] for pair in pairs], out_type=str)
        for split, rows in (("train", cut), ("valid", cut[:12])):
            (tmp_path / f"{split}.{language}").write_text("".join(" ".join(row) + "\n" for row in rows))
    environment = {**os.environ, "TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD": "1"}
    subprocess.run([fairseq_python, Path(__file__).with_name("fairseq_user.py"), tmp_path, kind], env=environment)
    scores, lines = zip(*read_json(tmp_path / "answers.json"), strict=True)

    files = ["--dictionary", tmp_path / "dict.de.txt", "--subwords", tmp_path / "de.spm", "--languages", "en", "de"]
    command = ["import", tmp_path / "checkpoint_last.pt", *files, "--output", tmp_path / "model"]
    if kind == "separate":
        assert "name its own dictionary" in docfuse(*command)[2]
        command += ["--source-dictionary", tmp_path / "dict.en.txt", "--source-subwords", tmp_path / "en.spm"]
    assert docfuse(*command) == (0, "", "")
    system = load_system(tmp_path / "model")
    examples = [make_example(system.models, [source], [target]) for source, target in pairs[:12]]
    assert sentence_scores(system, examples) == pytest.approx(scores, abs=1e-4)
    settings = BeamSettings(beam=1, stopping="fairseq", max_length_ratio=0, max_length_extra=14)
    assert next(Translator(system, settings).translate([Request([source for source, _ in pairs[:12]])])) == list(lines)
    assert len(set(lines)) > 1


class Intruder:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


def test_nothing_in_a_checkpoint_is_run(docfuse, tmp_path):
    torch.save({"extra": Intruder(tmp_path / "ran")}, tmp_path / "c.pt")
    files = ["--dictionary", "d", "--subwords", "s", "--languages", "en", "de", "--output", tmp_path / "model"]
    assert "is not a fairseq checkpoint" in docfuse("import", tmp_path / "c.pt", *files)[2]
    assert [path.name for path in tmp_path.iterdir()] == ["c.pt"]
