"""What several test files need: paths, small random models, and a way to run Snakemake."""

import csv
import json
import os
import re
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import pytest
import torch
import yaml

from docfuse.files import exclusive
from docfuse.formats import Reading, read_named
from docfuse.models.contextual import DESIGNS
from docfuse.models.manifest import Architecture, Manifest, Parts, Training, Window, read_manifest
from docfuse.models.native.folder import load_model, save_model
from docfuse.models.native.graphs import Replayer
from docfuse.models.native.transformer import Transformer
from docfuse.search.beam import Beams
from docfuse.training.second_step import write_start
from replay import StandIn

ROOT = Path(__file__).resolve().parents[1]
CONDA_PREFIX = ROOT / ".snakemake" / "conda"


BACKENDS = [
    "kernels",
    "portable",
    pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")),
]


@contextmanager
def backend(name):
    """Gives its device. `portable` is torch without the C kernels, and `replayed` adds the fixed step of a GPU."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DOCFUSE_KERNELS", "1" if name == "kernels" else "0")
        patch.delenv("DOCFUSE_STEP", raising=False)
        if name == "replayed":
            patch.setenv("DOCFUSE_STEP", "graph")
            patch.setattr("docfuse.models.native.graphs.recorder_for", lambda _: StandIn())
        patch.setattr(Replayer, "failed", False)
        yield "cuda" if name == "cuda" else "cpu"
        assert not (name == "cuda" and Replayer.failed), "a step could not be captured, and ran without a graph"


@contextmanager
def toy_vocabularies():
    """Lets a table of a few words load beside a subword model that was not learnt for it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("docfuse.subwords.vocabulary._subword_model", lambda path, _: path.read_bytes())
        yield


@contextmanager
def threads(count):
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def beam_search(system, prompts, settings):
    """The best translation for each prompt."""
    beams = Beams(system, settings)
    found = dict(beams.step(prompts))
    while beams.prompts:
        found.update(beams.step())
    return [found[prompt] for prompt in prompts]


def random_model(folder, vocabulary, *, translates, context=0, seed=0, smoothing=0.1, ending=2.0, **changes):
    """An untrained model with sharp, varied predictions; `ending` makes it end its sentences."""
    torch.manual_seed(seed)
    sizes = {"width": 16, "heads": 2, "feed_forward": 24, "decoder_layers": 2, "pre_norm": seed % 2 == 0}
    architecture = Architecture(
        **{**sizes, "encoder_layers": int(translates), "tied": "none", "output_bias": True, **changes}
    )
    network = Transformer(architecture, len(vocabulary)).requires_grad_(False)
    for name, parameter in network.named_parameters():
        if "attention" in name and parameter.dim() == 2:
            parameter *= 3
    network.output_weight *= 2
    network.output_bias[[vocabulary.symbols.eos, vocabulary.symbols.separator]] = ending
    manifest = Manifest(
        source_language="en" if translates else None,
        target_language="de",
        context=context,
        architecture=architecture,
        training=Training(seed=seed, label_smoothing=smoothing),
        vocabulary=vocabulary.table,
    )
    save_model(folder, manifest, vocabulary, network.state_dict())
    return folder


def random_models(folder, vocabulary, **changes):
    kinds = {"tm": (True, 0), "lm": (False, 2), "ilm": (False, 0), "tm_doc": (True, 2)}
    return {
        name: random_model(folder / name, vocabulary, translates=translates, context=context, seed=seed, **changes)
        for seed, (name, (translates, context)) in enumerate(kinds.items())
    }


def user_environment():
    return {name: value for name, value in os.environ.items() if name not in ("DOCFUSE_MIRROR", "DOCFUSE_SITE")}


@cache
def build_environments(*settings):
    """One test process at a time, or two would build the same folder."""
    arguments = ("fetch", "--conda-create-envs-only", "--configfile", ROOT / "configs/demo.yaml", *settings)
    with exclusive(CONDA_PREFIX / "tests"), tempfile.TemporaryDirectory() as folder:
        _snakemake(folder, *arguments)


def snakemake(directory, *arguments, **options):
    """Run the checkout's workflow in `directory`, on the checkout's environments."""
    if "-n" not in arguments:
        build_environments()
    return _snakemake(directory, *arguments, **options)


def _snakemake(directory, *arguments, check=True, environment=None):
    command = [sys.executable, "-m", "snakemake", *map(str, arguments), "--snakefile", str(ROOT / "Snakefile")]
    command += ["--sdm", "conda", "--conda-prefix", str(CONDA_PREFIX), "--cores", "all", "--scheduler", "greedy"]
    environment = {**user_environment(), **(environment or {})}
    result = subprocess.run(
        command, cwd=directory, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    if check and result.returncode:
        logs = "".join(f"\n{log}:\n{log.read_text()[-2000:]}" for log in _failed_logs(directory))
        raise AssertionError(result.stdout[-6000:] + logs)
    return result


def _failed_logs(directory):
    return [log for log in Path(directory).rglob("logs/**/*.log") if "Traceback" in log.read_text()]


def environment_python(name):
    """The Python of a rule environment, which Snakemake builds if need be."""
    build_environments(*(("--config", "comet=any") if name == "comet" else ()))
    wanted = (ROOT / "envs" / f"{name}.yaml").read_bytes()
    folders = [file.with_suffix("") for file in CONDA_PREFIX.glob("*.yaml") if file.read_bytes() == wanted]
    return folders[0] / "bin" / "python"


def random_comet(hub, samples):
    """Write a tiny COMET model and its encoder as two Hugging Face repositories: its name, and the samples' scores."""
    command = [environment_python("comet"), ROOT / "tests/workflow/random_comet.py", hub]
    printed = subprocess.run(command, input=json.dumps(samples), text=True, stdout=subprocess.PIPE, check=True).stdout
    return "random/comet", json.loads(printed.splitlines()[-1])


def planned(dry_run):
    """The rule and first output of each job."""
    return re.findall(r"^(?:local)?rule (\w+):\n(?:    .*\n)*?    output: ([^,\n]+)", dry_run, re.MULTILINE)


def shipped(name):
    """A shipped config, with its YAML aliases made into copies."""
    return json.loads(json.dumps(yaml.safe_load((ROOT / "configs" / f"{name}.yaml").read_text())))


def read_corpus(name, files, encoding, repairs):
    return (document for _, document in read_named(name, Reading(files, encoding, repairs)))


def read_tsv(path):
    with Path(path).open(encoding="utf-8") as stream:
        return list(csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE))


def second_step(folder, tm, design=None, context=2, seed=0, fresh=False):
    """A model that goes on from `tm`: an architecture, or else a document TM. Unless `fresh`, its parts are random."""
    own, reads = {"context": context}, DESIGNS[design].reads if design else None
    if design:
        window = Window(source=context, target=context * (reads == "both")) if reads != "nothing" else None
        own = {"context": context * bool(window), "window": window, "parts": Parts(design=design, chosen=2)}
    write_start(folder, tm, read_manifest(tm).model_copy(update=own))
    if not fresh:
        torch.manual_seed(seed)
        model = load_model(folder)
        for name, parameter in model.contextual.named_parameters() if design else ():
            if not name.startswith("tm."):
                parameter += 0.3 * torch.randn_like(parameter)
        save_model(folder, model.manifest, model.vocabulary, (model.contextual or model.network).state_dict())
    return folder


def stepped(scorer, examples, precision="fp32"):
    """Each example's log-probabilities [T, V] as a search gets them, with sentences joining and leaving at any step."""
    decoding, found, running = scorer.start(precision), [[] for _ in examples], []
    waiting = list(range(len(examples)))
    while True:
        rows = [row for row, n in reversed(list(enumerate(running))) if len(found[n]) < len(examples[n])]
        joining, waiting = waiting[:3], waiting[3:]
        if not rows and not joining:
            return [torch.stack(each).cpu() for each in found]
        tokens = [examples[running[row]].target[len(found[running[row]]) - 1] for row in rows]
        running = [running[row] for row in rows] + joining
        indices = (torch.tensor(each, dtype=torch.long, device=scorer.device) for each in (rows, tokens))
        prediction = decoding.step(*indices, [examples[n].prompt for n in joining])
        for n, log_probs in zip(running, prediction.log_probs, strict=True):
            found[n].append(log_probs)
