"""What Python users import: loading a system, translating, and the parts of a fusion rule."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from os import PathLike
from pathlib import Path
from typing import cast, get_args

from docfuse.corpus.formats.reading import Row
from docfuse.corpus.lines import tidy
from docfuse.errors import UserError
from docfuse.experiment.jobs import Models
from docfuse.models.ensemble import load_ensemble
from docfuse.models.manifest import Estimate
from docfuse.search.documents import Request, Translator
from docfuse.search.fusion import FusionRule, Step, fuse
from docfuse.search.settings import (
    TENTHS,
    BeamSettings,
    OnTheFlyScales,
    Scales,
    StaticScales,
    restricted_points,
)
from docfuse.search.system import System, assemble

__all__ = ["BeamSettings", "FusionRule", "Request", "Step", "Translator", "UserError", "fuse", "load_system"]

Location = str | PathLike[str]


def load_system(
    tm: Location | None,
    lm: Location | None = None,
    ilm: Location | None = None,
    scales: Location | None = None,
    device: str = "auto",
) -> System:
    """The arguments are those of `docfuse translate`."""
    models = load_ensemble(**dict(named_models(tm, lm, ilm)), device=device)
    if scales is None and tm and lm:
        scales = "on-the-fly"
    if scales is None and ilm:
        raise UserError("an internal LM is subtracted in fusion, which needs a TM; name one with --tm")
    return assemble(models, None if scales is None else _scales(scales, has_ilm=ilm is not None))


def named_models(tm: Location | None, lm: Location | None, ilm: Location | None) -> Models:
    return Models(tm=_path(tm), lm=_path(lm), ilm=cast(Estimate, ilm) if ilm in get_args(Estimate) else _path(ilm))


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


def translate_lines(translator: Translator, rows: Iterable[Row]) -> Iterator[str]:
    """One line for each row of a document id and a line. A blank line ends a document, and stays blank."""
    lines = ((identifier, tidy(text, Counter())) for identifier, (text,) in rows)
    runs = groupby(lines, key=lambda line: (line[0], not line[1]))
    for document in translator.translate(Request([text for _, text in run]) for _, run in runs):
        yield from document
