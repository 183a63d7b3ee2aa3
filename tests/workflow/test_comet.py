"""The COMET rule in its own environment. The model is random, so its scores mean nothing."""

import os

import pytest
import yaml

from docfuse.metrics.score import Score
from server import serving
from support import random_comet, snakemake


@pytest.mark.skipif(not os.environ.get("DOCFUSE_TEST_COMET"), reason="builds a large environment: DOCFUSE_TEST_COMET=1")
@pytest.mark.slow
def test_comet_scores_are_the_librarys_and_need_no_network_after_fetch(tmp_path, parallel):
    samples = [{"src": en, "mt": de.replace("ist", "war"), "ref": de} for d in parallel[:60:6] for en, de in d]
    samples[0]["mt"] = "sehr alt " * 400
    for side in ("src", "mt", "ref"):
        (tmp_path / side).write_text("".join(f"{sample[side]}\n" for sample in samples))
    (hub := tmp_path / "hub").mkdir()
    name, expected = random_comet(hub, samples)
    testsets = {"test": {"files": {"source": "src", "target": "ref"}}}
    config = {
        "experiment": "e",
        "tasks": ["t"],
        "task_settings": {"t": {"source_language": "en", "target_language": "de", "testsets": testsets}},
        "comet": name,
        "own_systems": {"theirs": {"translations": {"t": {"test": "mt"}}}},
    }
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(config))
    arguments = ("results/e/t/scores/theirs/test.comet.json", "--configfile", "config.yaml")
    with serving(hub) as server:
        environment = {"HF_ENDPOINT": server.url, "HF_HOME": str(tmp_path / "first home")}
        snakemake(tmp_path, "fetch", *arguments[1:], environment=environment)
        next(
            tmp_path.glob("results/_downloads/comet/*/*/snapshots/*/hparams.yaml")
        ).resolve().unlink()  # as a purge may
        snakemake(tmp_path, "fetch", *arguments[1:], environment=environment)
        server.requests.clear()
        (home := tmp_path / "empty home").mkdir()
        snakemake(tmp_path, *arguments, environment=environment | {"HOME": str(home), "HF_HOME": str(home)})
        assert not server.requests

    score = Score.load(tmp_path / arguments[0])
    assert [row[0] for row in score.statistics] == pytest.approx(expected, abs=1e-5)
    assert score.signature.endswith("|version:2.2.7|truncated:1")
