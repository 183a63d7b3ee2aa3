"""Escapes users' text for spreadsheets, Markdown and LaTeX. The report's templates escape HTML themselves.

pandas cannot do this for us. It escapes nothing in Markdown and does not guard against spreadsheet formulas. Its LaTeX
escaping does not apply to captions, and it passes on `<`, `>` and `|` (which print as other signs), `[` and `*` (which
the line break before a row takes as its own arguments) and every character that pdflatex has no font for.
"""

import re
import unicodedata

_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}", "*": "{*}"},
}


def _one_line(text: str) -> str:
    return " ".join(text.split())


def spreadsheet_text(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula or read as a quoted field."""
    return re.sub(r'^(?=[=+@"]|-.)', "'", _one_line(text))


def markdown_text(text: str) -> str:
    return re.sub(r"([\\`*\[\]<>|&$~]|(?<!\w)_|_(?!\w))", r"\\\1", _one_line(text))


def latex_text(text: str) -> str:
    return "".join(map(_latex_character, _one_line(text)))


def _latex_character(character: str) -> str:
    """pdflatex fails on a character that its fonts lack, so all but Latin and Greek are written as code points."""
    if character in _LATEX or ord(character) < 0x180 or character in "–—‘’“”…€→":
        return _LATEX.get(character, character)
    if character in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ":
        name = unicodedata.name(character).split()[-1].lower().replace("lamda", "lambda")
        return f"$\\{name.title() if character.isupper() else name}$"
    return f"U+{ord(character):04X}"
