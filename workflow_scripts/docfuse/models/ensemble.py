"""The up to three models of Equation 1, loaded together and checked against each other."""

import logging
from dataclasses import dataclass
from pathlib import Path

import torch

from docfuse.errors import UserError
from docfuse.models.device import choose_device
from docfuse.models.folder import Model, load_model
from docfuse.models.manifest import Estimate
from docfuse.models.scorer import Scorer
from docfuse.models.transformer_scorers import LanguageScorer, NoContextScorer, TranslationScorer, ZeroEncoderScorer
from docfuse.subwords.vocabulary import Vocabulary

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Ensemble:
    scorers: dict[str, Scorer]
    """By role: tm, lm, ilm."""
    vocabulary: Vocabulary
    max_positions: int
    device: torch.device

    def only(self, *roles: str) -> "Ensemble":
        scorers = {role: scorer for role, scorer in self.scorers.items() if role in roles}
        return Ensemble(scorers, self.vocabulary, self.max_positions, self.device)

    @property
    def kinds(self) -> dict[str, str]:
        """What stands in each role, in the command line's words."""
        return {role: scorer.kind for role, scorer in self.scorers.items()}

    def context(self, role: str) -> int:
        return self.scorers[role].context if role in self.scorers else 0


def load_ensemble(
    tm: Path | None, lm: Path | None = None, ilm: Path | Estimate | None = None, device: str = "auto"
) -> Ensemble:
    if lm is None and (tm is None or ilm is not None):
        raise UserError("name a TM (--tm), and a document LM (--lm) if an internal LM is to be subtracted")
    place = choose_device(device)
    folders = {"tm": tm, "lm": lm, "ilm": ilm}
    models = {role: load_model(folder, place) for role, folder in folders.items() if isinstance(folder, Path)}
    _check(models)
    scorers: dict[str, Scorer] = {
        role: TranslationScorer(model) if role == "tm" else LanguageScorer(model, 0 if role == "ilm" else None)
        for role, model in models.items()
    }
    if ilm == "no-context":
        scorers["ilm"] = NoContextScorer(models["lm"])
    elif ilm == "zero":
        if tm is None:
            raise UserError("--ilm zero is an estimate made from the TM; name one with --tm")
        scorers["ilm"] = ZeroEncoderScorer(models["tm"])
    max_positions = min(model.manifest.architecture.max_positions for model in models.values())
    return Ensemble(scorers, next(iter(models.values())).vocabulary, max_positions, place)


def _check(models: dict[str, Model]) -> None:
    first = next(iter(models.values()))
    for role, model in models.items():
        if model.manifest.translates != (role == "tm"):
            kind = "translation" if model.manifest.translates else "language"
            raise UserError(f"{model.folder} is a {kind} model, so it cannot be the {role.upper()}")
        if model.manifest.vocabulary != first.manifest.vocabulary:
            raise UserError(f"{first.folder} and {model.folder} have different vocabularies; train them with one")
        if model.manifest.target_language != first.manifest.target_language:
            raise UserError(
                f"{first.folder} writes {first.manifest.target_language} but {model.folder} "
                f"{model.manifest.target_language}; choose models of one target language"
            )
    if "ilm" in models:
        smoothing = [models[role].manifest.training.label_smoothing for role in ("lm", "ilm")]
        if smoothing[0] != smoothing[1]:
            logger.warning(
                "the LM and the internal LM have different label smoothing (%s and %s), so their ratio is "
                "unreliable on rare subwords",
                *smoothing,
            )
