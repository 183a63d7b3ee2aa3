"""The COMET rule in its own environment. The model is random, so its scores mean nothing."""

import json
import os
import subprocess
from pathlib import Path

import pytest
import yaml

from docfuse.metrics.score import Score
from support import environment_python, snakemake


@pytest.mark.skipif(not os.environ.get("DOCFUSE_TEST_COMET"), reason="builds a large environment: DOCFUSE_TEST_COMET=1")
def test_comet_scores_are_the_librarys_and_truncation_is_counted(tmp_path, parallel):
    samples = [{"src": en, "mt": de.replace("ist", "war"), "ref": de} for d in parallel[:60:6] for en, de in d]
    samples[0]["mt"] = "sehr alt " * 400
    for side in ("src", "mt", "ref"):
        (tmp_path / side).write_text("".join(f"{sample[side]}\n" for sample in samples))
    testsets = {"test": {"files": {"source": "src", "target": "ref"}}}
    config = {
        "experiment": "e",
        "tasks": ["t"],
        "task_settings": {"t": {"source_language": "en", "target_language": "de", "testsets": testsets}},
        "comet": "model/checkpoints/model.ckpt",
        "own_systems": {"theirs": {"translations": {"t": {"test": "mt"}}}},
    }
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(config))
    arguments = ("results/e/t/scores/theirs/test.comet.json", "--configfile", "config.yaml")
    snakemake(tmp_path, *arguments, "--conda-create-envs-only")
    command = [environment_python("comet"), Path(__file__).with_name("random_comet.py"), tmp_path / "model"]
    printed = subprocess.run(command, input=json.dumps(samples), text=True, stdout=subprocess.PIPE, check=True).stdout
    snakemake(tmp_path, *arguments)

    score = Score.load(tmp_path / arguments[0])
    assert [row[0] for row in score.statistics] == pytest.approx(json.loads(printed.splitlines()[-1]), abs=1e-5)
    assert score.signature.endswith("|version:2.2.7|truncated:1")
