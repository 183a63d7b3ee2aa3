"""A system: models, and the rule that fuses them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor

from docfuse.errors import UserError
from docfuse.models.cache_lm import CacheScorer
from docfuse.models.checksums import verify_checksums
from docfuse.models.ensemble import Ensemble
from docfuse.models.native.scorers import LanguageScorer
from docfuse.models.scorer import Prediction, Prompt, Scorer
from docfuse.search import fusion, settings
from docfuse.search.custom import custom_rule


@dataclass(frozen=True)
class System:
    """The models, and the fusion rule that turns their predictions into one score for each subword."""

    models: Ensemble
    rule: fusion.FusionRule

    def __post_init__(self) -> None:
        self.rule.to(self.models.device)

    @cached_property
    def barred(self) -> Tensor:
        """[V]: minus infinity for the subwords that no translation may hold, else zero."""
        barred = torch.zeros(len(self.models.vocabulary))
        barred[self.models.vocabulary.reserved] = -torch.inf
        return barred.to(self.models.device)

    def variants(self, prompts: Sequence[Prompt]) -> Tensor:
        return torch.tensor([prompt.variant for prompt in prompts], device=self.models.device)

    def fuse(self, predictions: dict[str, Prediction], variant: Tensor) -> Tensor:
        return self.rule(fusion.Step(predictions, self.barred, variant))


def assemble(models: Ensemble, scales: settings.Scales | Path | None) -> System:
    """Build a system from scales, or from the path of a scales file or folder. With None, one model scores alone."""
    if scales is None:
        role = "tm" if "tm" in models.scorers else "lm"
        return System(models.only(role), fusion.Alone(role))
    if "tm" not in models.scorers:
        raise UserError("scales need a translation model; name one with --tm")
    if isinstance(scales, Path):
        return _stored(models, scales / settings.SCALES_FILE if scales.is_dir() else scales)
    if isinstance(scales, settings.StaticScales):
        return _static(models, scales)
    require_one_vocabulary(models, scales.kind)
    if isinstance(scales, settings.CustomScales):
        return System(models, custom_rule(scales))
    if not isinstance(scales, settings.OnTheFlyScales):
        raise UserError(f"{scales.kind} scales are read from their scales file")
    if "lm" not in models.scorers:
        raise UserError("on-the-fly scales need a document LM; name one with --lm")
    return System(models, fusion.OnTheFly(scales.points))


def require_one_vocabulary(models: Ensemble, kind: str) -> None:
    """Refuse this `kind` of scales if the document LM has another vocabulary than the TM."""
    if models.text:
        remedy = "with this one, use static scales (1,0.3,0.3)"
        raise UserError(f"{kind} scales need an LM in the TM's vocabulary; {remedy}")


def _static(models: Ensemble, scales: settings.StaticScales) -> System:
    used = [role for role, scale in zip(("lm", "ilm"), scales.values[1:], strict=True) if scale]
    for role in used:
        if role not in models.kinds:
            raise UserError(f"the scales {scales.values} weight a model that is missing; name it with --{role}")
    return System(models.only("tm", *used), fusion.Static(scales.values))  # a model of weight 0 never runs


def _stored(models: Ensemble, path: Path) -> System:
    """Build a system from a scales file, after checking that the scales were fitted for such models."""
    stored = settings.read_scales(path)
    scales = stored.scales
    if stored.models and stored.models != models.kinds:
        fitted = " ".join(f"--{role} {kind.replace('model', 'MODEL')}" for role, kind in stored.models.items())
        raise UserError(f"{path} was fitted with {fitted}; name the same")
    if isinstance(scales, settings.CustomScales):
        return assemble(models, scales.model_copy(update={"file": path.parent / scales.file}))
    if isinstance(scales, settings.StaticScales | settings.OnTheFlyScales):
        return assemble(models, scales)
    if "lm" not in models.scorers or stored.vocabulary != models.vocabulary.table.fingerprint:
        raise UserError(f"{path} was learned for other models; name those with --tm, --lm and --ilm")
    verify_checksums(path.parent)
    rule = untrained_rule(models, scales)
    try:
        rule.load_state_dict(load_file(path.with_name(settings.SCALES_WEIGHTS)))
    except (OSError, RuntimeError, SafetensorError) as error:
        raise UserError(f"{path.with_name(settings.SCALES_WEIGHTS)} is missing, damaged or for other models") from error
    return System(models, rule)


def untrained_rule(models: Ensemble, scales: settings.LearnedScales | settings.MergingScales) -> fusion.FusionRule:
    """Return a rule with fresh parameters, to be fitted or loaded."""
    require_one_vocabulary(models, scales.kind)
    if isinstance(scales, settings.LearnedScales):
        return fusion.Learned(len(models.vocabulary), scales.restricted, scales.per_subword)
    widths = [scorer.width for scorer in models.scorers.values()]
    return fusion.Merging(widths, widths[0], torch.cat([_state_sizes(each) for each in models.scorers.values()]))


def _state_sizes(scorer: Scorer) -> Tensor:
    """Return `Model.state_sizes` for the scorer's states, with 1 for each column that conversion has not scaled."""
    sizes, own = torch.ones(scorer.width), scorer.background if isinstance(scorer, CacheScorer) else scorer
    if isinstance(own, LanguageScorer) and own.model.state_sizes is not None:
        sizes[: own.width] = own.model.state_sizes
    return sizes
