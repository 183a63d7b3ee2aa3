"""What Python users import: loading a system, translating, scoring, and the parts of a fusion rule."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, cast, get_args

from docfuse.errors import UserError
from docfuse.formats.plumbing.text import tidy
from docfuse.models.ensemble import load_ensemble
from docfuse.models.manifest import CACHE, Estimate, Usage
from docfuse.search.documents import Request, Translator
from docfuse.search.forced import make_example, sentence_scores
from docfuse.search.fusion import FusionRule, Step, fuse
from docfuse.search.settings import (
    TENTHS,
    BeamSettings,
    Context,
    OnTheFlyScales,
    Scales,
    StaticScales,
    restricted_points,
)
from docfuse.search.system import System, assemble
from docfuse.subwords.vocabulary import MANIFEST
from docfuse.workflow.plan.jobs import Models

__all__ = [
    "BeamSettings",
    "Context",
    "FusionRule",
    "Request",
    "Step",
    "System",
    "Translator",
    "Usage",
    "UserError",
    "fuse",
    "load_system",
    "score",
    "translate",
]

Location = str | PathLike[str]
# For an LM of another vocabulary, with and without the internal LM.
_TEXT_SCALES, _PLAIN_TEXT_SCALES = "1,0.3,0.3", "1,0.1,0"


def load_system(
    tm: Location | None,
    lm: Location | None = None,
    ilm: Location | None = None,
    scales: Location | None = None,
    device: str = "auto",
    usage: Usage | None = None,
) -> System:
    """The arguments are those of `docfuse translate`; `usage` holds its options for Hugging Face models."""
    models = load_ensemble(**dict(named_models(tm, lm, ilm)), device=device, usage=usage)
    if scales is None and tm and lm:
        scales = (_TEXT_SCALES if ilm else _PLAIN_TEXT_SCALES) if models.text else "on-the-fly"
    if scales is None and ilm:
        raise UserError("an internal LM is subtracted in fusion, which needs a TM; name one with --tm")
    return assemble(models, None if scales is None else _scales(scales, has_ilm=ilm is not None))


def named_models(tm: Location | None, lm: Location | None, ilm: Location | None) -> Models:
    estimate = cast(Estimate, ilm) if ilm in get_args(Estimate) else _path(ilm)
    is_cache = lm == CACHE and not Path(CACHE, MANIFEST).exists()
    return Models(tm=_path(tm), lm=CACHE if is_cache else _path(lm), ilm=estimate)


def _path(location: Location | None) -> Path | None:
    return None if location is None else Path(location)


def _scales(given: Location, has_ilm: bool) -> Scales | Path:
    if given == "on-the-fly":
        return OnTheFlyScales(points=restricted_points(TENTHS, has_ilm))
    if Path(given).exists():
        return Path(given)
    try:
        return StaticScales.model_validate({"values": [float(value) for value in str(given).split(",")]})
    except ValueError:
        raise UserError(
            f"--scales '{given}' is none of: three numbers of at least 0 (1,0.4,0.4), on-the-fly, an existing file"
        ) from None


def translate(system: System, documents: Iterable[Sequence[str]], **settings: Any) -> Iterator[list[str]]:
    """Each document's translation, a line for each of its sentences. `settings` are those of `BeamSettings`."""
    if "tm" not in system.models.scorers:
        raise UserError("translating needs a TM; name one in load_system")
    return Translator(system, BeamSettings(**settings)).translate(Request(_lines(each)) for each in documents)


def score(
    system: System,
    source: str,
    candidates: Sequence[str],
    source_context: Sequence[str] = (),
    target_context: Sequence[str] = (),
) -> list[float]:
    """Each candidate's score as the translation of `source`: the sum over its subwords and its end."""
    sources, before = [*_lines(source_context), *_lines([source])], _lines(target_context)
    return sentence_scores(
        system, [make_example(system.models, sources, [*before, text]) for text in _lines(candidates)]
    )


def _lines(texts: Sequence[str]) -> list[str]:
    if isinstance(texts, str):
        raise UserError(f"expected a list of sentences, not the string '{texts[:40]}'")
    return [tidy(text, Counter()) for text in texts]
