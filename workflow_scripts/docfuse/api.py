"""What Python users import: loading a system, translating, scoring, and the parts of a fusion rule."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, cast

from docfuse.errors import UserError
from docfuse.formats.plumbing.text import tidy
from docfuse.formats.segments import Input
from docfuse.methods.running import LoadedSystem, Translator
from docfuse.models.manifest import Usage
from docfuse.search.contrast import contrast
from docfuse.search.fusion import FusionRule, Step, fuse
from docfuse.search.requests import Request
from docfuse.search.settings import BeamSettings, Context
from docfuse.search.system import System
from docfuse.testsets.passages import Passage
from docfuse.translation.loading import Location, load_system, named_models
from docfuse.translation.pile import find_pile
from docfuse.translation.pipeline import Pipeline
from docfuse.translation.presets import load_preset
from docfuse.translation.running import Run

__all__ = [
    "BeamSettings",
    "Context",
    "FusionRule",
    "Location",
    "Request",
    "Step",
    "System",
    "Translator",
    "Usage",
    "UserError",
    "fuse",
    "load_preset",
    "load_system",
    "named_models",
    "score",
    "translate",
    "translate_file",
]


def translate(
    system: System, documents: Iterable[Sequence[str]], *, split_sentences: bool = True, **settings: Any
) -> Iterator[list[str]]:
    """Each document's translation, a line for each of its lines. `settings` are those of `BeamSettings`.

    A translation that fails its checks is logged as a warning.
    """
    return Run(_pipeline(system, split_sentences, settings)).translate_lines(map(_lines, documents))


def translate_file(
    system: LoadedSystem,
    source: Location,
    output: Location,
    *,
    format: str | None = None,
    encoding: str = "utf-8",
    strict: bool = False,
    split_sentences: bool = True,
    **settings: Any,
) -> Counter[str]:
    """Translate a file or a folder as `docfuse translate` does, and return how many sentences have each fault."""
    pile = find_pile(Input(Path(source), encoding, system.setup.languages), Path(output), format)
    pile.check()
    run = Run(_pipeline(system, split_sentences, settings), strict)
    run.translate(pile)
    return run.faults


def _pipeline(system: System, splits: bool, settings: dict[str, Any]) -> Pipeline:
    if "tm" not in system.models.scorers:
        raise UserError("translating needs a TM; name one in load_system")
    usual = system.search if isinstance(system, LoadedSystem) else {}
    return Pipeline(system, BeamSettings(**usual | settings), splits=splits)


def score(
    system: System,
    source: str,
    candidates: Sequence[str],
    source_context: Sequence[str] = (),
    target_context: Sequence[str] = (),
) -> list[float]:
    """Each candidate's score as the translation of `source`: the sum over its subwords and its end.

    The method `revision` scores only the words in which the candidates differ, relative to the first candidate.
    """
    if not (texts := _lines(candidates)):
        return []
    item = Passage(_lines([source]), texts[:1], _lines(source_context), _lines(target_context), wrong=texts[1:])
    scorer = system.setup.method.contrast if isinstance(system, LoadedSystem) else contrast
    return scorer(cast(LoadedSystem, system), [item])[0]


def _lines(texts: Sequence[str]) -> list[str]:
    if isinstance(texts, str):
        raise UserError(f"expected a list of sentences, not the string '{texts[:40]}'")
    return [tidy(text, Counter()) for text in texts]
