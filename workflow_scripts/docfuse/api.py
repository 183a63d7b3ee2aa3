"""What Python users import: loading a system, translating, scoring, and the parts of a fusion rule."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, cast, get_args

from docfuse.errors import UserError
from docfuse.files import checked
from docfuse.formats.plumbing.text import tidy
from docfuse.methods import default_method
from docfuse.methods.base import Method
from docfuse.methods.running import LoadedSystem, Translator, load
from docfuse.methods.setup import Setup
from docfuse.models.ensemble import load_ensemble
from docfuse.models.locations import Models
from docfuse.models.manifest import CACHE, Estimate, Usage, read_any_manifest
from docfuse.search.contrast import contrast
from docfuse.search.fusion import FusionRule, Step, fuse
from docfuse.search.requests import Request
from docfuse.search.settings import (
    TENTHS,
    BeamSettings,
    Context,
    OnTheFlyScales,
    Scales,
    StaticScales,
    restricted_points,
)
from docfuse.search.system import System
from docfuse.subwords.vocabulary import MANIFEST
from docfuse.testsets.passages import Passage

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
# The default scales for an LM of another vocabulary, with and without the internal LM.
_TEXT_SCALES, _PLAIN_TEXT_SCALES = "1,0.3,0.3", "1,0.1,0"


def load_system(
    tm: Location | None,
    lm: Location | None = None,
    ilm: Location | None = None,
    scales: Location | None = None,
    device: str = "auto",
    usage: Usage | None = None,
    method: str | Mapping[str, Any] | None = None,
    weights: Location | None = None,
) -> LoadedSystem:
    """The arguments are those of `docfuse translate`; `usage` holds its options for Hugging Face models."""
    named, is_fused = named_models(tm, lm, ilm), scales is not None or bool(tm and lm)
    fields = {"method": method or default_method(is_fused), "models": named, "weights": weights}
    setup = checked(Setup, fields, "--method", "see docs/command-line.md")
    needs_scales = scales is None and is_fused and ("scales" in setup.method.needs or bool(ilm))
    if method:
        _check_parts(setup.method, tm=tm, lm=lm, ilm=ilm, scales=scales or needs_scales)
    models = load_ensemble(**dict(named), device=device, usage=usage)
    if needs_scales:
        scales = (_TEXT_SCALES if ilm else _PLAIN_TEXT_SCALES) if models.text else "on-the-fly"
    if scales is None and ilm:
        raise UserError("an internal LM is subtracted in fusion, which needs a TM; name one with --tm")
    found = {
        "scales": None if scales is None else _scales(scales, has_ilm=ilm is not None),
        "helpers": {role: Path(name) for role, name in setup.method.helper_names().items()},
        "languages": _languages(named.tm, usage or Usage()) if setup.method.reads_word_lists else setup.languages,
    }
    system = load(setup.model_copy(update=found), models, device)
    if not setup.method.applies_to(system.setup.languages, system.words):
        raise UserError(f"the method {setup.method.kind} has no word lists for {' to '.join(system.setup.languages)}")
    return system


def _check_parts(method: Method, **parts: object) -> None:
    try:
        method.check({name for name, part in parts.items() if part})
    except ValueError as error:
        raise UserError(str(error)) from None


def _languages(tm: Path | None, usage: Usage) -> tuple[str, str]:
    """The language pair that a model folder states, or else the one that the user gave, or else English to German."""
    stated = read_any_manifest(tm) if tm and (tm / MANIFEST).exists() else usage
    return stated.source_language or "en", stated.target_language or "de"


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
    if not (texts := _lines(candidates)):
        return []
    item = Passage(_lines([source]), texts[:1], _lines(source_context), _lines(target_context), wrong=texts[1:])
    scorer = system.setup.method.contrast if isinstance(system, LoadedSystem) else contrast
    return scorer(cast(LoadedSystem, system), [item])[0]


def _lines(texts: Sequence[str]) -> list[str]:
    if isinstance(texts, str):
        raise UserError(f"expected a list of sentences, not the string '{texts[:40]}'")
    return [tidy(text, Counter()) for text in texts]
