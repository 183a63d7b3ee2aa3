"""COMET (Rei et al. 2020). It needs `envs/comet.yaml`, and imports torch by itself."""

from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from docfuse.errors import UserError
from docfuse.metrics.base import Measurement, Segments, mean_percent

DEFAULT_MODEL = "Unbabel/wmt22-comet-da"


def comet(segments: Segments, model: str = DEFAULT_MODEL) -> Measurement:
    """`model` is a Hugging Face name, or a checkpoint file in COMET's folder layout."""
    lines = zip(segments.required("source"), segments.hypothesis, segments.references[0], strict=True)
    samples = [{"src": source, "mt": hypothesis, "ref": reference} for source, hypothesis, reference in lines]
    try:
        library, torch = import_module("comet"), import_module("torch")
    except ImportError as error:
        raise UserError("COMET is not installed here; run this in the environment of envs/comet.yaml") from error
    try:
        checkpoint = model if Path(model).is_file() else library.download_model(model)
    except KeyError as error:
        raise UserError(f"cannot get the COMET model {model}; name a local checkpoint instead") from error
    network = library.load_from_checkpoint(checkpoint)
    gpus = int(torch.cuda.is_available())
    scores = network.predict(samples, gpus=gpus, num_workers=0, progress_bar=False).scores
    encoder = network.encoder
    truncated = sum(
        any(len(encoder.tokenizer(text, verbose=False)["input_ids"]) > encoder.max_positions - 2 for text in texts)
        for texts in (sample.values() for sample in samples)
    )
    signature = f"model:{model}|version:{version('unbabel-comet')}|truncated:{truncated}"
    return mean_percent(scores, signature, {"truncated": truncated})
