"""Keeping users' text as text in spreadsheets, Markdown and LaTeX. The report's template escapes HTML."""

import re
import unicodedata
from collections.abc import Iterable

_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}", "*": "{*}"},
}


def _one_line(text: str) -> str:
    return " ".join(text.split())


def tsv_row(fields: Iterable[str | float | None]) -> str:
    """Text that a spreadsheet would run as a formula, or read as a quoted field, gets an apostrophe before it."""

    def field(value: str | float | None) -> str:
        if not isinstance(value, str):
            return "" if value is None else f"{value:.4f}".rstrip("0").rstrip(".")
        text = _one_line(value)
        return f"'{text}" if re.match(r'[=+@"]|-.', text) else text

    return "\t".join(map(field, fields)) + "\n"


def markdown_text(text: str) -> str:
    return re.sub(r"([\\`*\[\]<>|&$~]|(?<!\w)_|_(?!\w))", r"\\\1", _one_line(text))


def latex_text(text: str) -> str:
    return "".join(map(_latex_character, _one_line(text)))


def _latex_character(character: str) -> str:
    """pdflatex stops at a character that its fonts lack, so beyond Latin and Greek it gets the code point."""
    if character in _LATEX or ord(character) < 0x180 or character in "–—‘’“”…€→":
        return _LATEX.get(character, character)
    if character in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ":
        name = unicodedata.name(character).split()[-1].lower().replace("lamda", "lambda")
        return f"$\\{name.title() if character.isupper() else name}$"
    return f"U+{ord(character):04X}"
