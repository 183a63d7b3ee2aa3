"""Loading and saving a model folder: a manifest, safetensors weights and the subword model, with no pickles."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from docfuse.errors import UserError
from docfuse.files import atomic_folder, write_json
from docfuse.models.checksums import verify_checksums, write_checksums
from docfuse.models.contextual import DESIGNS
from docfuse.models.contextual.base import ContextModel
from docfuse.models.manifest import WEIGHTS, Framing, Manifest, read_manifest
from docfuse.models.native.engine import Engine
from docfuse.models.native.kernels.linear import resolve_precision
from docfuse.models.native.transformer import Transformer
from docfuse.subwords.vocabulary import MANIFEST, Vocabulary


@dataclass
class Model:
    """One of our transformers, loaded with its manifest and vocabulary."""

    folder: Path
    manifest: Manifest
    vocabulary: Vocabulary
    network: Transformer
    framing: Framing | None = None
    state_sizes: torch.Tensor | None = None
    """[D]: the factors by which a converted model's decoder states differ from those of the original."""
    contextual: ContextModel | None = None
    """The context-aware architecture around `network`, if the manifest has `parts`."""

    def __post_init__(self) -> None:
        """Take from the manifest the attributes that a Hugging Face model has too."""
        manifest = self.manifest
        self.translates, self.max_positions = manifest.translates, manifest.architecture.max_positions
        self.source_language, self.target_language = manifest.source_language, manifest.target_language
        self.label_smoothing = manifest.training.label_smoothing
        self._engines: dict[str, Engine] = {}

    def engine(self, precision: str) -> Engine:
        """Return the engine for this precision, which is built on first use."""
        precision = resolve_precision(precision, self.network.embedding.device)
        if precision not in self._engines:
            self._engines[precision] = Engine(self.network, precision)
        return self._engines[precision]


def load_model(folder: Path, device: torch.device | str = "cpu") -> Model:
    manifest = read_manifest(folder)
    verify_checksums(folder)
    vocabulary = Vocabulary.load(folder)
    try:
        network = Transformer(manifest.architecture, len(vocabulary))
        contextual = with_parts(network, manifest)
        (contextual or network).load_state_dict(load_file(folder / WEIGHTS))
    except (OSError, RuntimeError, SafetensorError) as error:
        raise UserError(f"{folder / WEIGHTS} is missing, damaged or another model's; copy the folder again") from error
    (contextual or network).requires_grad_(False).eval().to(device)
    return Model(folder, manifest, vocabulary, network, contextual=contextual)


def with_parts(network: Transformer, manifest: Manifest) -> ContextModel | None:
    """Add the manifest's `parts` to a TM, with fresh weights."""
    return DESIGNS[manifest.parts.design].model_class(network, manifest) if manifest.parts else None


def save_model(folder: Path, manifest: Manifest, vocabulary: Vocabulary, weights: Mapping[str, torch.Tensor]) -> None:
    with atomic_folder(folder) as draft:
        write_json(draft / MANIFEST, manifest.model_dump())
        vocabulary.write_models(draft)
        (draft / WEIGHTS).write_bytes(save(dict(weights)))
        write_checksums(draft)
