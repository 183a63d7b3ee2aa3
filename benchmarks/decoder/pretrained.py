"""Measures an existing model, t5-small: its speed against CTranslate2's, what int8 costs it, and the time to start."""

import os
import subprocess
import sys
import time
from collections import Counter
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from typing import Any

import torch
import yaml
from sacrebleu import corpus_bleu

from benchmarks.decoder.trial import Trial, measure
from docfuse.corpus.documents import Segment
from docfuse.formats import read_named
from docfuse.sources.download import fetch
from docfuse.sources.records import Download, Source
from docfuse.workflow.launch import PACKAGE

MODEL = "google-t5/t5-small"
_CONFIG = Path(__file__).resolve().parents[2] / "configs/pretrained.yaml"
_EVERY = 3  # a third of newstest2018, which is 1,000 sentences
_SYSTEMS = [("ctranslate2", "int8"), ("docfuse", "fastest"), ("docfuse", "fp32"), ("ctranslate2", "fp32")]


def news(folder: Path) -> list[Segment]:
    """Return newstest2018, from a table of it in the mirror or else from WMT's archive, which goes into `folder`."""
    mirror = os.environ.get("DOCFUSE_MIRROR") or os.environ.get("DOCFUSE_TEST_DATA")
    if table := mirror and next(Path(mirror).rglob("newstest2018.en-de.tsv"), None):
        source = Source(format="tsv", files={"text": table})
    else:
        config, archive = yaml.safe_load(_CONFIG.read_bytes()), folder / "test.tgz"
        fetch(Download.model_validate(config["data"]["wmt18"]), archive, Path(mirror) if mirror else None)
        stated = config["task_settings"]["t5"]["testsets"]["test"]
        source = Source(
            format=stated["format"], files={"source": archive, "target": archive}, members=stated["members"]
        )
    return [pair for _, document in read_named(source.format, source.reading(Counter())) for pair in document]


def compare(folder: Path, device: torch.device) -> dict[str, Any]:
    """Return each engine's seconds and BLEU at beam 4. Each runs once, as a run takes a minute or more."""
    pairs, has_peer = news(folder)[::_EVERY], find_spec("ctranslate2")
    if has_peer:
        from ctranslate2.converters import TransformersConverter

        TransformersConverter(MODEL).convert(str(folder / "ctranslate2"))
    common = {"models": folder, "pretrained": MODEL, "beam": 4, "device": device.type}
    common |= {"documents": [[pair[0] for pair in pairs]], "threads": torch.get_num_threads()}
    systems = {}
    for engine, precision in _SYSTEMS:
        if has_peer or engine == "docfuse":
            outcome = measure(Trial.model_validate({"engine": engine, "precision": precision, **common}))
            bleu = corpus_bleu(outcome.lines, [[pair[1] for pair in pairs]]).score
            systems[f"{engine}/none/{precision}"] = {"seconds": outcome.seconds, "bleu": bleu}
            print(f"{MODEL}, {engine}/{precision}: {outcome.seconds:.1f} s, {bleu:.2f} BLEU", file=sys.stderr)
    return {"sentences": len(pairs), "systems": systems}


def start_up(repeats: int) -> dict[str, float]:
    """Return the median seconds to translate one sentence from the shell, and to import torch.

    An untimed run first downloads and converts the model, as a user's first run does.
    """
    commands = {"docfuse": ["-m", "docfuse", "translate", "--tm", MODEL], "torch": ["-c", "import torch"]}
    runs = [{name: _seconds(command) for name, command in commands.items()} for _ in range(1 + repeats)]
    return {name: median(run[name] for run in runs[1:]) for name in commands}


def _seconds(arguments: list[str]) -> float:
    environment, start = os.environ | {"PYTHONPATH": str(PACKAGE.parent)}, time.perf_counter()
    sentence = b"I bought a lamp for you.\n"
    subprocess.run([sys.executable, *arguments], input=sentence, stdout=subprocess.DEVNULL, env=environment, check=True)
    return time.perf_counter() - start
