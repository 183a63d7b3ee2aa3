"""Opening a Hugging Face model, and keeping a copy of it as a model folder."""

import shutil
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import torch

from docfuse.errors import UserError
from docfuse.files import atomic_folder, write_json
from docfuse.models.checksums import write_checksums
from docfuse.models.huggingface import hub
from docfuse.models.huggingface.conversion import convert, fits
from docfuse.models.huggingface.converted import Converted, Description
from docfuse.models.huggingface.framing import conventions_of, framing_of
from docfuse.models.huggingface.network import Network
from docfuse.models.manifest import PRETRAINED_FILES, Estimate, Manifest, PretrainedManifest, Training, Usage
from docfuse.models.native.folder import Model
from docfuse.models.native.scorers import scorer_of
from docfuse.models.native.transformer import Transformer
from docfuse.models.scorer import Scorer
from docfuse.subwords.vocabulary import MANIFEST, Vocabulary

if TYPE_CHECKING:
    from docfuse.models.huggingface.causal_engine import CausalNetwork

_USUAL_POSITIONS = 512  # for a model that states no limit; T5 was trained with this many


class Pretrained:
    """A Hugging Face model. Its weights are read only when a scorer is first asked for."""

    label_smoothing = 0.0

    def __init__(
        self,
        name: Path,
        files: Path,
        usage: Usage,
        device: torch.device,
        languages: tuple[str | None, str | None] = (None, None),
    ) -> None:
        """`languages` are the source and target language, which are known only if the model is in a model folder."""
        self.folder, self.files, self._device = name, files, device
        self.usage, (self.source_language, self.target_language) = usage, languages
        self._converted = Converted(files)
        described, self.vocabulary = self._converted.description(self._describe)
        self.translates, self._is_convertible = described.conventions is not None, described.is_convertible
        positions = described.positions
        if described.conventions:
            self._framing = framing_of(str(name), described.conventions, self.vocabulary, usage)
            self.max_positions = positions - len(self._framing.before_target) + 1
        elif usage.context_tokens > positions // 2:
            raise UserError(f"{name} has {positions} positions; give it at most {positions // 2} tokens of context")
        else:
            self.max_positions = positions - usage.context_tokens

    def scorer(self, role: str, estimate: Estimate | None = None) -> Scorer:
        if self._is_convertible:
            return scorer_of(self._native, role, estimate)
        # These modules import transformers.
        from docfuse.models.huggingface.causal import CausalScorer
        from docfuse.models.huggingface.seq2seq import Seq2SeqScorer

        if self.translates:
            return Seq2SeqScorer(self._seq2seq, self._framing, zero=estimate == "zero")
        tokens = self.usage.context_tokens if role == "lm" else 0
        return CausalScorer(self._causal, self.vocabulary, self.usage, tokens, estimate or "model")

    @cached_property
    def _settings(self) -> tuple[Any, Any]:
        return hub.read_settings(self.files)

    def _describe(self) -> tuple[Description, Vocabulary]:
        config, tokenizer = self._settings
        vocabulary = hub.vocabulary_of(self.folder, config, tokenizer)
        conventions = conventions_of(config, tokenizer) if config.is_encoder_decoder else None
        positions = hub.positions_of(config, _USUAL_POSITIONS)
        return Description(positions=positions, conventions=conventions, is_convertible=fits(config)), vocabulary

    @cached_property
    def _native(self) -> Model:
        architecture, weights = self._converted.weights(lambda: convert(self.files, self.vocabulary))
        sizes = weights.pop("state_sizes", None)
        try:
            network = Transformer.holding(architecture, weights)
        except RuntimeError as error:
            raise UserError(f"{self.folder}: its weights do not match its config.json") from error
        described = {"source_language": "", "target_language": "", "context": 0, "architecture": architecture}
        training = Training(seed=0, label_smoothing=0)
        manifest = Manifest.model_validate({**described, "training": training, "vocabulary": self.vocabulary.table})
        return Model(self.folder, manifest, self.vocabulary, network.to(self._device), self._framing, sizes)

    @cached_property
    def _seq2seq(self) -> Network:
        return Network(hub.load_module("AutoModelForSeq2SeqLM", self.files, self._device), self.vocabulary)

    @cached_property
    def _causal(self) -> "CausalNetwork":
        from docfuse.models.huggingface.causal_engine import CausalNetwork

        module = hub.load_module("AutoModelForCausalLM", self.files, self._device)
        return CausalNetwork(module, self._settings[1], self.vocabulary)

    def save(self, folder: Path, languages: tuple[str, str]) -> None:
        """Write a model folder, with the model's files for use offline and its vocabulary for training other models."""
        files = [file for file in self.files.iterdir() if file.is_file()]
        manifest = PretrainedManifest(
            pretrained=str(self.folder),
            revision=self.files.name if self.files != self.folder else None,
            weight_bytes=sum(file.stat().st_size for file in files if file.suffix in (".safetensors", ".bin")),
            source_language=languages[0] if self.translates else None,
            target_language=languages[1],
            usage=self.usage,
            vocabulary=self.vocabulary.table,
        )
        with atomic_folder(folder) as draft:
            write_json(draft / MANIFEST, manifest.model_dump())
            self.vocabulary.write_models(draft)
            (draft / PRETRAINED_FILES).mkdir()
            for file in files:
                shutil.copyfile(file, draft / PRETRAINED_FILES / file.name)
            write_checksums(draft)
