"""COMET (Rei et al. 2020). It runs in the environment of `envs/comet.yaml`, and imports torch only when it is used."""

import os
from contextlib import suppress
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Any

from docfuse.errors import UserError
from docfuse.metrics.base import Measurement, Segments, mean_percent
from docfuse.testsets.passages import Passage

DEFAULT_MODEL = "Unbabel/wmt22-comet-da"
_CHECKPOINT = "checkpoints/model.ckpt"


def use_hub_cache(folder: Path, offline: bool) -> None:
    """Keep Hugging Face's downloads in `folder`. Call this first: its libraries read the setting when imported."""
    for name in ("HF_HUB_CACHE", "TRANSFORMERS_CACHE", "PYTORCH_TRANSFORMERS_CACHE"):
        os.environ[name] = str(folder.absolute())
    if offline:
        os.environ["HF_HUB_OFFLINE"] = "1"


def load_comet(model: str) -> Any:
    """`model` is a Hugging Face name, or a checkpoint file in COMET's folder layout."""
    try:
        library, hub = import_module("comet"), import_module("huggingface_hub")
    except ImportError as error:
        raise UserError("COMET is not installed here; run this in the environment of envs/comet.yaml") from error
    try:
        is_file = Path(model).is_file()
        return library.load_from_checkpoint(model if is_file else f"{hub.snapshot_download(model)}/{_CHECKPOINT}")
    except (OSError, ValueError) as error:
        raise UserError(
            f"cannot get the COMET model {model} or its encoder's tokenizer ({type(error).__name__}); run `fetch` "
            "where Hugging Face can be reached, or name a local checkpoint as `comet`"
        ) from error


def _predict(network: Any, samples: list[dict[str, str]]) -> list[float]:
    """Score the samples, with smaller batches if the GPU runs out of memory."""
    torch = import_module("torch")
    options = {"gpus": int(torch.cuda.is_available()), "num_workers": 0, "progress_bar": False}
    for batch_size in (32, 8):
        with suppress(torch.cuda.OutOfMemoryError):
            return network.predict(samples, batch_size=batch_size, **options).scores
    return network.predict(samples, batch_size=1, **options).scores


def _sample(source: str, hypothesis: str, reference: str) -> dict[str, str]:
    return {"src": source, "mt": hypothesis, "ref": reference}


def with_context(segments: Segments) -> list[dict[str, str]]:
    """Put the two previous sentences before each text, as Vernikos et al. (2022) do.

    The hypothesis gets the reference's previous sentences, not its own.
    """
    triples, samples = list(segments.triples()), []
    for span in segments.spans():
        item = segments.items[span.start] if segments.items else Passage([], [])
        sources, references = item.source_context, item.reference_context
        for source, hypothesis, reference in triples[span.start : span.stop]:
            translated = [*references[-2:], hypothesis]
            sources, references = [*sources[-2:], source], [*references[-2:], reference]
            samples.append(_sample(*map(" </s> ".join, (sources, translated, references))))
    return samples


def comet(segments: Segments) -> Measurement:
    samples = [_sample(*texts) for texts in segments.triples()]
    return _measure(samples, segments.comet_model or DEFAULT_MODEL, context=False)


def comet_with_context(segments: Segments) -> Measurement:
    return _measure(with_context(segments), segments.comet_model or DEFAULT_MODEL, context=True)


def _measure(samples: list[dict[str, str]], model: str, context: bool) -> Measurement:
    network = load_comet(model)
    if context:
        network.enable_context()
        if not network.use_context:
            raise UserError(f"the COMET model {model} cannot read context; it needs one with average pooling")
    scores = _predict(network, samples)
    encoder = network.encoder
    truncated = sum(
        any(len(encoder.tokenizer(text, verbose=False)["input_ids"]) > encoder.max_positions - 2 for text in texts)
        for texts in (sample.values() for sample in samples)
    )
    signature = f"{'context:2|' * context}model:{model}|version:{version('unbabel-comet')}|truncated:{truncated}"
    return mean_percent(scores, signature, {"truncated": truncated})
