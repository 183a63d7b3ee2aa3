"""Loads a system from the names and paths that a user gives on the command line or in Python."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, cast, get_args

from pydantic import ValidationError

from docfuse.errors import UserError
from docfuse.methods import default_method
from docfuse.methods.base import Method
from docfuse.methods.running import LoadedSystem, load
from docfuse.methods.setup import Setup
from docfuse.methods.steering import Formality, check_formality
from docfuse.methods.steering.pairs import read_pairs
from docfuse.models.ensemble import load_ensemble
from docfuse.models.locations import Models
from docfuse.models.manifest import CACHE, Estimate, Usage
from docfuse.search.settings import (
    NO_WEIGHT,
    TENTHS,
    BeamSettings,
    OnTheFlyScales,
    Scales,
    StaticScales,
    can_translate,
    restricted_points,
)
from docfuse.subwords.vocabulary import MANIFEST
from docfuse.translation.languages import pair_of

Location = str | PathLike[str]
# The default scales for an LM of another vocabulary, with and without the internal LM.
_TEXT_SCALES, _PLAIN_TEXT_SCALES = "1,0.3,0.3", "1,0.1,0"
_UNTUNED = (
    "the LM has another vocabulary than the TM, and the default scales %s are not tuned for these models. They can "
    "cost several points of chrF. Choose scales with `docfuse tune`, or try --preset"
)


def read_method(given: str | Mapping[str, Any] | Method) -> Method:
    try:
        method = Setup.model_validate({"method": given, "models": Models(tm=None)}).method
    except ValidationError as error:
        problem = error.errors()[0]
        setting = "".join(f"{name}: " for name in problem["loc"][2:])
        raise UserError(f"--method: {setting}{problem['msg'].removeprefix('Value error, ')}") from None
    for role, name in method.helper_names().items():
        if role not in method.model_fields_set and not Path(name).exists():  # the default is a name in a config
            raise UserError(f"name the method's model, as in --method '{{kind: {method.kind}, {role}: FOLDER}}'")
    return method


def load_system(
    tm: Location | None,
    lm: Location | None = None,
    ilm: Location | None = None,
    scales: Location | None = None,
    device: str = "auto",
    usage: Usage | None = None,
    method: str | Mapping[str, Any] | Method | None = None,
    weights: Location | None = None,
    languages: tuple[str, str] | None = None,
    formality: Formality | None = None,
    glossary: Location | None = None,
    approved: Location | None = None,
    consistent_terms: bool | None = None,
) -> LoadedSystem:
    """The arguments are those of `docfuse translate`; `usage` holds its options for Hugging Face models.

    `languages` is the pair that the TM must translate, if the caller depends on one. `consistent_terms` holds a
    repeated noun to its first translation, which by default is done with a glossary.
    """
    named, is_fused = named_models(tm, lm, ilm), scales is not None or bool(tm and lm)
    setup = Setup(method=read_method(method or default_method(is_fused)), models=named, weights=_path(weights))
    steering = {
        "formality": formality or "any",
        "glossary": _path(glossary),
        "approved": _path(approved),
        "consistent_terms": bool(glossary) if consistent_terms is None else consistent_terms,
    }
    setup = setup.model_copy(update={"languages": pair_of(named.tm, usage or Usage(), languages), **steering})
    needs_scales = scales is None and is_fused and ("scales" in setup.method.needs or bool(ilm))
    if method:
        _check_parts(setup.method, tm=tm, lm=lm, ilm=ilm, scales=scales or needs_scales)
    if weights and not (type(setup.method).tune is not Method.tune and Path(weights).exists()):
        raise UserError(f"--weights {weights}: it must exist, and the method must be one that tunes weights of its own")
    # A mistake in the scales, the formality or the user's files is reported before the models load.
    if scales is not None:
        _scales(scales, has_ilm=ilm is not None)
    check_formality(setup.formality, setup.languages)
    pairs = read_pairs(setup)
    models = load_ensemble(**dict(named), device=device, usage=usage)
    if needs_scales:
        scales = (_TEXT_SCALES if ilm else _PLAIN_TEXT_SCALES) if models.text else "on-the-fly"
        if models.text and not setup.method.drafts_first:
            logging.getLogger(__name__).warning(_UNTUNED, scales)
    if scales is None and ilm:
        raise UserError("an internal LM is subtracted in fusion, which needs a TM; name one with --tm")
    found = {
        "scales": None if scales is None else _scales(scales, has_ilm=ilm is not None),
        "helpers": {role: Path(name) for role, name in setup.method.helper_names().items()},
    }
    system = load(setup.model_copy(update=found), models, device, pairs)
    if not setup.method.applies_to(system.setup.languages, system.words):
        raise UserError(
            f"the method {setup.method.kind} knows no words for {' to '.join(setup.languages)}; see docs/context.md"
        )
    search = setup.method.search_settings(BeamSettings()).model_dump(exclude_defaults=True)
    return replace(system, search=search, usage=usage or Usage())


def _check_parts(method: Method, **parts: object) -> None:
    try:
        method.check({name for name, part in parts.items() if part})
    except ValueError as error:
        raise UserError(str(error)) from None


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
        static = StaticScales.model_validate({"values": [float(value) for value in str(given).split(",")]})
    except ValueError:
        raise UserError(
            f"--scales '{given}' is none of: three numbers from 0 to 1000 (1,0.4,0.4), on-the-fly, an existing file"
        ) from None
    if not can_translate([static.values]):
        raise UserError(f"--scales '{given}': {NO_WEIGHT}")
    return static
