"""Writing single words of a translation in another form of address."""

import re
from collections.abc import Sequence

from docfuse.methods.revision.sites import Edit, begins_sentence, replacing, respelt
from docfuse.methods.steering.clauses import Clauses
from docfuse.methods.steering.language import FORMAL, Row

_APOSTROPHES = ("'", "’")


class Conversion:
    """A change from the form `old` to the form `new`. `taken` holds the words that have been dealt with."""

    def __init__(self, clauses: Clauses, old: int, new: int, taken: set[int]) -> None:
        self.text, self.language, self.old, self.new, self.taken = clauses, clauses.language, old, new, taken

    def rows(self, place: int, rows: Sequence[Row]) -> list[Row]:
        """The rows that have the word in the old form. A formal word that has a capital must be written with it."""
        token, word = self.text.tokens[place], self.text.words[place]
        if self.text.text.startswith(_APOSTROPHES, token.end):
            word = next((whole for whole, rest in self.language.elided.items() if rest == word), word)
        spellings = {word} if token.text.islower() else {word, word.capitalize()}
        if not self.text.is_plain(place) and any(word.capitalize() == row[FORMAL] for row in self.language.pronouns):
            spellings.remove(word)
        found = [row for row in rows if row[self.old] in spellings]
        return found if found and self.text.addresses(place) else []

    def edit(self, place: int, word: str) -> Edit:
        text, token = self.text.text, self.text.tokens[place]
        is_capital = begins_sentence(text, token) and not token.text.islower()
        _, end, new = replacing(token, word) if is_capital or text.isupper() else Edit(0, token.end, word)
        if word in self.language.elided and re.match(r"(?i) [aeiouyhâéèêîô]", text[end : end + 2]):
            end, new = end + 1, new[: len(self.language.elided[word])] + ("’" if "’" in text else "'")
        elif token.lower in self.language.elided.values() and text.startswith(_APOSTROPHES, end):
            end, new = end + 1, f"{new} "
        return respelt(text, Edit(token.start, end, new), self.language.spelling)

    def verb(self, place: int, imperative: bool = False) -> str | None:
        """The word in the new form, if it is a verb in the old one."""
        if place in self.taken or not self.text.is_plain(place):
            return None
        return self.language.conjugated(self.text.words[place], self.old, self.new, imperative)

    def conjugated(self, *places: int) -> tuple[Edit, ...]:
        edits = tuple(self.edit(place, verb) for place in places if (verb := self.verb(place)))
        self.taken.update(places)
        return edits
