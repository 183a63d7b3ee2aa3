"""Loads the models of Equation 1 (TM, document LM, internal LM) and checks that they fit together."""

import logging
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Union

import torch

from docfuse.errors import UserError
from docfuse.models.cache_lm import CacheScorer
from docfuse.models.checksums import verify_checksums
from docfuse.models.contextual.scorer import ContextScorer
from docfuse.models.device import choose_device
from docfuse.models.manifest import CACHE, PRETRAINED_FILES, Estimate, Manifest, Usage, Window, read_any_manifest
from docfuse.models.native.folder import Model, load_model
from docfuse.models.native.scorers import scorer_of
from docfuse.models.scorer import Scorer, TextScorer
from docfuse.subwords.vocabulary import MANIFEST, Vocabulary

if TYPE_CHECKING:
    from docfuse.models.huggingface.model import Pretrained

logger = logging.getLogger(__name__)

AnyModel = Union[Model, "Pretrained"]


@dataclass(frozen=True)
class TextModel:
    """A document LM with another vocabulary than the TM's."""

    lm: TextScorer
    alone: "Ensemble"
    """The LM as an ensemble of its own, for scoring without the TM."""
    subtracts: bool
    """True if the same LM without context is subtracted as the internal LM."""


@dataclass(frozen=True)
class Ensemble:
    """The models of one system, each in its role: `tm`, `lm` (document LM) or `ilm` (internal LM)."""

    scorers: dict[str, Scorer]
    """The scorer of each role that is filled."""
    vocabulary: Vocabulary
    max_positions: int
    device: torch.device
    text: TextModel | None = None
    """A document LM of another vocabulary. It takes the place of the scorers `lm` and `ilm`."""
    window: Window | None = None
    """The TM's context window, if its manifest states one."""
    source_language: str | None = None
    """The TM's source language, if its manifest states one."""

    def only(self, *roles: str) -> "Ensemble":
        """Return the ensemble without the models of the other roles."""
        if self.text and "tm" not in roles:
            return self.text.alone
        scorers = {role: scorer for role, scorer in self.scorers.items() if role in roles}
        return replace(self, scorers=scorers, text=self.text if {"lm", "ilm"} & set(roles) else None)

    @property
    def kinds(self) -> dict[str, str]:
        """What fills each role, in the command line's words: `model`, `no-context`, `zero` or `cache`."""
        text = {"lm": "model", **({"ilm": "no-context"} if self.text.subtracts else {})} if self.text else {}
        return {role: scorer.kind for role, scorer in self.scorers.items()} | text

    @property
    def every_scorer(self) -> list[Scorer]:
        return [*self.scorers.values(), *([self.text.lm] if self.text else [])]

    @property
    def writes_windows(self) -> bool:
        """False if the TM translates one sentence at a time, whatever context it reads."""
        return not isinstance(self.scorers.get("tm"), ContextScorer)

    def joined(self, *roles: str) -> int:
        """Return the most earlier sentences that a model in one of these roles reads as one text."""
        return max((self.context(role) for role in roles if role != "tm" or self.writes_windows), default=0)

    def context(self, role: str) -> int:
        """Return how many earlier sentences the model in this role reads, or 0 if there is no such model."""
        if self.text and role == "lm":
            return self.text.lm.context
        return self.scorers[role].context if role in self.scorers else 0


def open_model(location: Path, device: torch.device, usage: Usage) -> AnyModel:
    """Open a model folder, a Hugging Face folder, or a Hugging Face model given by its name."""
    if location.suffix == ".pt" and location.is_file():
        raise UserError(f"{location} seems to be a fairseq checkpoint; make a model folder with `docfuse import`")
    manifest = None if _is_huggingface(location) else read_any_manifest(location)
    if isinstance(manifest, Manifest):
        return load_model(location, device)
    from docfuse.models.huggingface import hub, model  # not every environment has Hugging Face's libraries

    if manifest is None:
        return model.Pretrained(location, hub.files_of(location), usage, device)
    # A model folder from `docfuse import` holds a Hugging Face model's files, and the settings given at the import.
    verify_checksums(location)
    usage = manifest.usage.model_copy(update=usage.given)
    languages = manifest.source_language, manifest.target_language
    return model.Pretrained(location, location / PRETRAINED_FILES, usage, device, languages)


def _is_huggingface(location: Path) -> bool:
    """True for a name on the Hugging Face hub, and for a folder that transformers saved."""
    is_name = re.fullmatch(r"[\w-][\w.-]*(/[\w.-]+)?", str(location)) and not Path(location.parts[0]).exists()
    return bool(is_name) or ((location / "config.json").exists() and not (location / MANIFEST).exists())


def load_ensemble(
    tm: Path | None,
    lm: Path | Literal["cache"] | None = None,
    ilm: Path | Estimate | None = None,
    device: str = "auto",
    usage: Usage | None = None,
) -> Ensemble:
    """Load the named models. The document LM may be the cache LM, and the internal LM an `Estimate`."""
    _check_roles(tm, lm, ilm)
    place, usage = choose_device(device), usage or Usage()
    locations = {"tm": tm, "lm": lm, "ilm": ilm}
    models = {role: open_model(path, place, usage) for role, path in locations.items() if isinstance(path, Path)}
    _check_kinds(models)
    if (document_lm := models.get("lm")) and not isinstance(document_lm, Model):  # a Hugging Face LM
        if tm and not _same_vocabulary(models["tm"], document_lm):
            return _across_vocabularies(models["tm"], document_lm, ilm, place)
        usage = document_lm.usage
    _check_alike(models)
    if usage.is_for_text:
        logger.warning("running text and a neutral context are not used: they need a TM and an LM of two vocabularies")
    scorers = {role: _scorer(model, role) for role, model in models.items()}
    if ilm == "no-context" or ilm == "zero":
        scorers["ilm"] = _scorer(models["lm" if ilm == "no-context" else "tm"], "ilm", ilm)
    first, max_positions = next(iter(models.values())), min(model.max_positions for model in models.values())
    if lm == CACHE:
        scorers["lm"] = CacheScorer(scorers["ilm"], first.vocabulary, place)
        scorers["ilm"] = scorers.pop("ilm")  # keeps the roles in the order tm, lm, ilm
    window = first.manifest.window if isinstance(first, Model) else None
    return Ensemble(scorers, first.vocabulary, max_positions, place, None, window, first.source_language)


def _check_roles(tm: Path | None, lm: Path | str | None, ilm: Path | Estimate | None) -> None:
    """Refuse a combination in which one model needs another that is not named."""
    if lm is None and (tm is None or ilm is not None):
        raise UserError("name a TM (--tm), and a document LM (--lm) if an internal LM is to be subtracted")
    if tm is None and ilm == "zero":
        raise UserError("--ilm zero is an estimate made from the TM; name one with --tm")
    if lm == CACHE and ilm in (None, "no-context"):
        raise UserError("the cache LM builds on an internal LM; give --ilm zero, or a model")


def _scorer(model: AnyModel, role: str, estimate: Estimate | None = None) -> Scorer:
    if not isinstance(model, Model):
        return model.scorer(role, estimate)
    return (
        ContextScorer(model, model.contextual)
        if model.contextual and not estimate
        else scorer_of(model, role, estimate)
    )


def _across_vocabularies(tm: AnyModel, lm: AnyModel, ilm: Path | Estimate | None, device: torch.device) -> Ensemble:
    """Join a TM and an LM of different vocabularies. The LM then scores text: see `search.text_fusion`."""
    if ilm not in (None, "no-context"):
        raise UserError(f"{lm.folder} has another vocabulary than the TM, so the internal LM is `no-context` or none")
    translator, reader = _scorer(tm, "tm"), _scorer(lm, "lm")
    if translator.context or (isinstance(tm, Model) and tm.manifest.window):
        raise UserError(f"{lm.folder} has another vocabulary than the TM, which must then be a sentence-level one")
    assert isinstance(reader, TextScorer)
    text = TextModel(reader, Ensemble({"lm": reader}, lm.vocabulary, lm.max_positions, device), ilm is not None)
    scorers = {"tm": translator}
    return Ensemble(scorers, tm.vocabulary, tm.max_positions, device, text, source_language=tm.source_language)


def _same_vocabulary(one: AnyModel, other: AnyModel) -> bool:
    return one.vocabulary.table == other.vocabulary.table


def _check_kinds(models: dict[str, AnyModel]) -> None:
    """Refuse a language model as the TM, and a translation model as an LM."""
    for role, model in models.items():
        if model.translates != (role == "tm"):
            kind = "translation" if model.translates else "language"
            raise UserError(f"{model.folder} is a {kind} model, so it cannot be the {role.upper()}")


def _check_alike(models: dict[str, AnyModel]) -> None:
    """Refuse models that differ in vocabulary or target language, and warn if the LMs differ in label smoothing."""
    first, *others = models.values()
    for model in others:
        if not _same_vocabulary(first, model):
            raise UserError(f"{first.folder} and {model.folder} have different vocabularies; train them with one")
        if first.target_language and model.target_language not in (None, first.target_language):
            raise UserError(
                f"{first.folder} writes {first.target_language} but {model.folder} "
                f"{model.target_language}; choose models of one target language"
            )
    smoothing = [models[role].label_smoothing for role in ("lm", "ilm") if role in models]
    if len(set(smoothing)) > 1:
        problem = "the LM and the internal LM have different label smoothing (%s and %s)"
        logger.warning(f"{problem}, so their ratio is unreliable on rare subwords", *smoothing)
