"""Presets: for a language pair, models that can be downloaded and a method that makes context help them."""

import sys
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml

from docfuse.errors import unknown
from docfuse.methods.steering import Formality, language_file
from docfuse.models.manifest import Usage
from docfuse.subwords.vocabulary import MANIFEST

if TYPE_CHECKING:
    from docfuse.methods.running import LoadedSystem
    from docfuse.translation.loading import Location

_FILE = yaml.safe_load(Path(__file__).with_name("presets.yaml").read_bytes())
PRESETS: dict[str, dict[str, Any]] = _FILE["presets"]


def preset_pair(name: str) -> tuple[str, str]:
    if (key := name.lower().replace("_", "-")) not in PRESETS:
        raise unknown("preset", name, PRESETS)
    source, target = key.split("-")
    return source, target


def load_preset(
    name: str,
    tm: "Location | None" = None,
    context: bool = True,
    device: str = "auto",
    usage: Usage | None = None,
    method: str | Mapping[str, Any] | None = None,
    formality: Formality | None = None,
    glossary: "Location | None" = None,
    approved: "Location | None" = None,
    **others: Any,
) -> "LoadedSystem":
    """The system of `docfuse translate --preset NAME`. Models that are not on this machine yet are downloaded.

    `tm` replaces the preset's TM. Without `context`, the system gives that TM's drafts. `method` changes settings of
    the preset's method, or replaces it with one of another kind. `others` are further arguments of `load_system`.

    With `context` and no `formality`, each document keeps its first form of address.
    """
    from docfuse.translation.loading import load_system, read_method

    source, target = preset_pair(name)
    preset = PRESETS[f"{source}-{target}"]
    changes = {"kind": method} if isinstance(method, str) else dict(method or {})
    settings = preset["method"] | changes
    chosen = read_method(settings if settings["kind"] == preset["method"]["kind"] else changes)
    parts: dict[str, Any] = {"method": chosen, **others} if context else {"consistent_terms": False}
    formality = formality or ("consistent" if context and language_file(source, target) else None)
    parts |= {"formality": formality, "glossary": glossary, "approved": approved}
    tm = tm or preset["tm"]
    _download([str(tm), *(chosen.helper_names().values() if context else ())])
    if not Path(tm, MANIFEST).exists():  # a model folder states its own codes for the languages
        usage = Usage(source_language=source, target_language=target).model_copy(update=usage.given if usage else {})
    system = load_system(tm, device=device, usage=usage, languages=(source, target), **parts)
    return replace(system, search=preset["search"] | system.search)


def _download(models: Iterable[str]) -> None:
    """Say which of the presets' own models are missing, and fetch them. Any other model is fetched as it is loaded."""
    from docfuse.models.huggingface import hub

    sizes = _FILE["megabytes"]
    if missing := [name for name in models if name in sizes and not hub.is_on_this_machine(name)]:
        listed = " and ".join(f"{name} ({sizes[name]:,} MB)" for name in missing)
        print(f"docfuse: downloading {listed} from Hugging Face into {hub.CACHE}; this happens once", file=sys.stderr)
    for name in missing:
        hub.files_of(Path(name), progress=True)
