"""Makes a translation's typography follow its source: no-break spaces, ellipses, and no stray hyphen at the start."""

import re

from docfuse.translation.masking import Masked

_LAST, _FIRST = re.compile(r"(?:\w+|\S)\Z"), re.compile(r"\w+|\S")
_LONGEST_WORD = 40


def typeset(masked: Masked, translation: str) -> str:
    """A no-break space comes back beside a word that it touched, if the translation has that word as it is."""
    source = masked.text
    if translation == source:
        return translation
    if source[0].isalpha():  # T5 begins "option 'a' failed" with "-Option", as if a word had come before
        translation = re.sub(r"\A-(?=[^\W\d])", "", translation)
    if "…" in source and "..." not in source:
        translation = translation.replace("...", "…")
    for place, space in masked.hard_spaces.items():
        before, after = _LAST.search(source[max(place - _LONGEST_WORD, 0) : place]), _FIRST.match(source, place + 1)
        assert before and after
        left, right = rf"(?<=(?<!\w){re.escape(before[0])})", rf"(?={re.escape(after[0])}(?!\w))"
        # With only one of the two words, a number is the surest guide, and the full stop of "Mr." is none.
        sides = [f"{left} ", f" {right}"][:: 1 if before[0].isdecimal() else -1]
        for pattern in (f"{left} {right}", *sides[: 1 + before[0].isalnum()]):
            translation, found = re.subn(pattern, space, translation, count=1)
            if found:
                break
    return translation
