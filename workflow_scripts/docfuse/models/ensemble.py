"""The up to three models of Equation 1, loaded together and checked against each other."""

import logging
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Union

import torch

from docfuse.errors import UserError
from docfuse.models.cache_lm import CacheScorer
from docfuse.models.device import choose_device
from docfuse.models.manifest import (
    CACHE,
    PRETRAINED_FILES,
    Estimate,
    PretrainedManifest,
    Usage,
    Window,
    read_any_manifest,
)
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
    subtracts: bool
    """The same LM without context is the internal LM."""


@dataclass(frozen=True)
class Ensemble:
    scorers: dict[str, Scorer]
    """By role: tm, lm, ilm."""
    vocabulary: Vocabulary
    max_positions: int
    device: torch.device
    text: TextModel | None = None
    """In place of the scorers lm and ilm."""
    window: Window | None = None
    source_language: str | None = None
    """These two are the TM's, where it states them."""

    def only(self, *roles: str) -> "Ensemble":
        if self.text and "tm" not in roles:
            return self.text.alone
        scorers = {role: scorer for role, scorer in self.scorers.items() if role in roles}
        return replace(self, scorers=scorers, text=self.text if {"lm", "ilm"} & set(roles) else None)

    @property
    def kinds(self) -> dict[str, str]:
        """What stands in each role, in the command line's words."""
        text = {"lm": "model", **({"ilm": "no-context"} if self.text.subtracts else {})} if self.text else {}
        return {role: scorer.kind for role, scorer in self.scorers.items()} | text

    @property
    def every_scorer(self) -> list[Scorer]:
        return [*self.scorers.values(), *([self.text.lm] if self.text else [])]

    def context(self, role: str) -> int:
        if self.text and role == "lm":
            return self.text.lm.context
        return self.scorers[role].context if role in self.scorers else 0


def open_model(location: Path, device: torch.device, usage: Usage) -> AnyModel:
    """A model folder, or a Hugging Face folder or name."""
    is_name = re.fullmatch(r"[\w-][\w.-]*(/[\w.-]+)?", str(location)) and not Path(location.parts[0]).exists()
    files = None
    languages: tuple[str | None, str | None] = (None, None)
    if not (is_name or ((location / "config.json").exists() and not (location / MANIFEST).exists())):
        if location.suffix == ".pt" and location.is_file():
            raise UserError(f"{location} seems to be a fairseq checkpoint; make a model folder with `docfuse import`")
        if not isinstance(manifest := read_any_manifest(location), PretrainedManifest):
            return load_model(location, device)
        languages = (manifest.source_language, manifest.target_language)
        files, usage = location / PRETRAINED_FILES, manifest.usage.model_copy(update=usage.given)
    from docfuse.models.huggingface import hub, model

    return model.Pretrained(location, files or hub.files_of(location), usage, device, languages)


def load_ensemble(
    tm: Path | None,
    lm: Path | Literal["cache"] | None = None,
    ilm: Path | Estimate | None = None,
    device: str = "auto",
    usage: Usage | None = None,
) -> Ensemble:
    if lm is None and (tm is None or ilm is not None):
        raise UserError("name a TM (--tm), and a document LM (--lm) if an internal LM is to be subtracted")
    if tm is None and ilm == "zero":
        raise UserError("--ilm zero is an estimate made from the TM; name one with --tm")
    if lm == CACHE and ilm in (None, "no-context"):
        raise UserError("the cache LM builds on an internal LM; give --ilm zero, or a model")
    place, folders = choose_device(device), {"tm": tm, "lm": lm, "ilm": ilm}
    usage = usage or Usage()
    models = {role: open_model(f, place, usage) for role, f in folders.items() if isinstance(f, Path)}
    _check_kinds(models)
    if tm and "lm" in models and not isinstance(models["lm"], Model) and not _alike(models["tm"], models["lm"]):
        return _across_vocabularies(models["tm"], models["lm"], ilm, place)
    _check_alike(models)
    reader = models.get("lm")
    if (usage if reader is None or isinstance(reader, Model) else reader.usage).is_for_text:
        logger.warning("running text and a neutral context are not used: they need a TM and an LM of two vocabularies")
    scorers = {role: _scorer(model, role) for role, model in models.items()}
    if ilm == "no-context" or ilm == "zero":
        scorers["ilm"] = _scorer(models["lm" if ilm == "no-context" else "tm"], "ilm", ilm)
    first, max_positions = next(iter(models.values())), min(model.max_positions for model in models.values())
    if lm == CACHE:
        scorers["lm"] = CacheScorer(scorers["ilm"], first.vocabulary, place)
        scorers["ilm"] = scorers.pop("ilm")
    window = first.manifest.window if isinstance(first, Model) else None
    return Ensemble(scorers, first.vocabulary, max_positions, place, None, window, first.source_language)


def _scorer(model: AnyModel, role: str, estimate: Estimate | None = None) -> Scorer:
    return scorer_of(model, role, estimate) if isinstance(model, Model) else model.scorer(role, estimate)


def _across_vocabularies(tm: AnyModel, lm: AnyModel, ilm: Path | Estimate | None, device: torch.device) -> Ensemble:
    if ilm not in (None, "no-context"):
        raise UserError(f"{lm.folder} has another vocabulary than the TM, so the internal LM is `no-context` or none")
    translator, reader = _scorer(tm, "tm"), _scorer(lm, "lm")
    if translator.context or (isinstance(tm, Model) and tm.manifest.window):
        raise UserError(f"{lm.folder} has another vocabulary than the TM, which must then be a sentence-level one")
    assert isinstance(reader, TextScorer)
    text = TextModel(reader, Ensemble({"lm": reader}, lm.vocabulary, lm.max_positions, device), ilm is not None)
    return Ensemble(
        {"tm": translator}, tm.vocabulary, tm.max_positions, device, text, source_language=tm.source_language
    )


def _alike(one: AnyModel, other: AnyModel) -> bool:
    return one.vocabulary.table == other.vocabulary.table


def _check_kinds(models: dict[str, AnyModel]) -> None:
    for role, model in models.items():
        if model.translates != (role == "tm"):
            kind = "translation" if model.translates else "language"
            raise UserError(f"{model.folder} is a {kind} model, so it cannot be the {role.upper()}")


def _check_alike(models: dict[str, AnyModel]) -> None:
    first, *others = models.values()
    for model in others:
        if not _alike(first, model):
            raise UserError(f"{first.folder} and {model.folder} have different vocabularies; train them with one")
        if first.target_language and model.target_language not in (None, first.target_language):
            raise UserError(
                f"{first.folder} writes {first.target_language} but {model.folder} "
                f"{model.target_language}; choose models of one target language"
            )
    if {"lm", "ilm"} <= models.keys() and len(
        set(smoothing := [models[role].label_smoothing for role in ("lm", "ilm")])
    ) > 1:
        logger.warning(
            "the LM and the internal LM have different label smoothing (%s and %s), so their ratio is "
            "unreliable on rare subwords",
            *smoothing,
        )
