"""Opening a Hugging Face model, and keeping a copy of it as a model folder."""

import shutil
from functools import cached_property
from pathlib import Path

import torch
from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM

from docfuse.errors import UserError
from docfuse.files import atomic_folder, write_json
from docfuse.models.checksums import write_checksums
from docfuse.models.huggingface import hub, marian
from docfuse.models.huggingface.causal import CausalScorer
from docfuse.models.huggingface.causal_engine import CausalNetwork
from docfuse.models.huggingface.framing import framing_of
from docfuse.models.huggingface.network import Network, load_module
from docfuse.models.huggingface.seq2seq import Seq2SeqScorer
from docfuse.models.manifest import PRETRAINED_FILES, Estimate, Manifest, PretrainedManifest, Training, Usage
from docfuse.models.native.folder import Model
from docfuse.models.native.scorers import scorer_of
from docfuse.models.scorer import Scorer
from docfuse.subwords.vocabulary import MANIFEST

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
        self._config, self._tokenizer = hub.read_settings(files)
        self.translates = bool(self._config.is_encoder_decoder)
        self.vocabulary = hub.vocabulary_of(name, self._config, self._tokenizer)
        positions = hub.positions_of(self._config, _USUAL_POSITIONS)
        if self.translates:
            self._framing = framing_of(str(name), self._config, self._tokenizer, self.vocabulary, usage)
            self.max_positions = positions - len(self._framing.before_target) + 1
        elif usage.context_tokens > positions // 2:
            raise UserError(f"{name} has {positions} positions; give it at most {positions // 2} tokens of context")
        else:
            self.max_positions = positions - usage.context_tokens

    def scorer(self, role: str, estimate: Estimate | None = None) -> Scorer:
        network = self._network
        if isinstance(network, Model):
            return scorer_of(network, role, estimate)
        if isinstance(network, CausalNetwork):
            tokens = self.usage.context_tokens if role == "lm" else 0
            return CausalScorer(network, self.vocabulary, self.usage, tokens, estimate or "model")
        return Seq2SeqScorer(network, self._framing, zero=estimate == "zero")

    @cached_property
    def _network(self) -> Network | Model:
        """The loaded weights: our own transformer for a Marian model that fits it, else transformers' module."""
        if not self.translates:
            module = load_module(AutoModelForCausalLM, self.files, self._device)
            return CausalNetwork(module, self._tokenizer, self.vocabulary)
        if not (self._config.model_type == "marian" and marian.fits(self._config)):
            return Network(load_module(AutoModelForSeq2SeqLM, self.files, self._device), self.vocabulary)
        network = marian.convert(load_module(AutoModelForSeq2SeqLM, self.files, torch.device("cpu")), self.vocabulary)
        described = {"source_language": "", "target_language": "", "context": 0, "architecture": network.architecture}
        training = Training(seed=0, label_smoothing=0)
        manifest = Manifest.model_validate({**described, "training": training, "vocabulary": self.vocabulary.table})
        return Model(self.folder, manifest, self.vocabulary, network.to(self._device), self._framing)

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
