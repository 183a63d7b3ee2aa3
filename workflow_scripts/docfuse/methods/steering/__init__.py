"""Steering: the form of address, the glossary and the approved translations that a user asks for, with any method."""

from pathlib import Path
from typing import Literal

Formality = Literal["formal", "informal", "consistent", "any"]
"""`consistent` keeps each document's first form of address, and `any` leaves the form to the models."""
FORMALITY = "formality"
"""The key of a document's form of address in `Request.settled`."""


def address_file(source: str, target: str) -> Path | None:
    """The language pair's file of the words that address somebody, if it has one."""
    from docfuse.corpus.languages import primary

    path = Path(__file__).with_name("languages") / f"{primary(source)}-{primary(target)}.yaml"
    return path if path.is_file() else None
