"""A system as files: its method, and where everything lies that the method reads."""

from pathlib import Path

from docfuse.methods import AnyMethod
from docfuse.methods.steering import Formality
from docfuse.models.locations import Models
from docfuse.records import Record
from docfuse.search.settings import Scales


class Setup(Record):
    method: AnyMethod
    models: Models
    scales: Scales | Path | None = None
    """The fusion scales, or the file or folder that they are stored in."""
    helpers: dict[str, Path] = {}
    """The method's further models, by the name of the setting that asks for each."""
    weights: Path | None = None
    """The folder that the method's own tuning wrote."""
    languages: tuple[str, str] = ("en", "de")
    word_lists: Path | None = None
    """A file whose sections replace the language pair's built-in word lists."""
    formality: Formality = "any"
    glossary: Path | None = None
    """A table of terms and the translations that they must get."""
    consistent_terms: bool = False
    """Whether a noun that a document repeats keeps its first translation."""
    approved: Path | None = None
    """A TMX file or a table, whose translations are used as they are."""
