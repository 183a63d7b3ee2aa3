"""Steering: the form of address, the glossary and the approved translations that a user asks for, with any method.

- `running` takes documents through the method and through the steps below, and `changes` records what they did.
  `chained` does so for a search that reads its own earlier translations.
- `pairs` reads the user's files. `terms` finds a glossary's terms, and `glossary` gets them in by `redrafting`.
  `word_order` mends the sentence around a term that is a verb.
- `repeats` holds a repeated word to its first translation.
- `formality` settles each document's form of address, and `address` finds what must change in a sentence, with
  the help of its `clauses`, its `verbs`, and the `forms` in a `language` file.
"""

from pathlib import Path
from typing import Literal, get_args

from docfuse.corpus.languages import primary
from docfuse.errors import UserError, unknown

Formality = Literal["formal", "informal", "consistent", "any"]
"""`consistent` keeps each document's first form of address, and `any` leaves the form to the models."""
FORMS = ("formal", "informal")
FORMALITY = "formality"
"""The key of a document's form of address in `Request.settled`."""
_LANGUAGES = Path(__file__).with_name("languages")


def language_file(source: str, target: str) -> Path | None:
    """The language pair's file of the words that address somebody, if it has one."""
    path = _LANGUAGES / f"{primary(source)}-{primary(target)}.yaml"
    return path if path.is_file() else None


def check_formality(formality: str, languages: tuple[str, str]) -> None:
    if formality not in get_args(Formality):
        raise unknown("formality", formality, get_args(Formality))
    if formality != "any" and not language_file(*languages):
        pairs = " and ".join(sorted(file.stem for file in _LANGUAGES.glob("*.yaml")))
        raise UserError(f"the formality can be set for {pairs}, but not for {'-'.join(languages)}; leave it out")
