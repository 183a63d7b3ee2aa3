"""Finding the words of a translation that address somebody, and writing them in another form of address.

Rules find the pronouns and their verbs. Where they cannot tell a word's role, a site has several readings, among
which the TM chooses.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from docfuse.methods.revision.sites import Edit, Token, begins_sentence, replacing
from docfuse.methods.steering.clauses import Clauses
from docfuse.methods.steering.forms import Conversion
from docfuse.methods.steering.language import FORMAL, INFORMAL, PLURAL, Language
from docfuse.methods.steering.verbs import UNLIKELY, coordinated, finite_verb, is_infinitive


class Reading(NamedTuple):
    edits: tuple[Edit, ...]
    """None at all if the word may address nobody."""
    cost: float = 0.0


Site = list[Reading]


def sites_for(language: Language, source: str, text: str, form: str) -> list[Site]:
    """The places, from left to right, that must change for the text to be `formal` or `informal`."""
    clauses = Clauses(language, source, text)
    if form == "formal":
        changes = [(INFORMAL, FORMAL), (PLURAL, FORMAL)]
    else:
        is_plural = any(re.search(pattern, source.lower()) for pattern in language.plural_if)
        changes = [(FORMAL, PLURAL if is_plural else INFORMAL)]
    taken: set[int] = set()
    distinct = [(old, new) for old, new in changes if language.subject[old] != language.subject[new]]
    return sorted((site for old, new in distinct for site in _Rewriter(clauses, old, new, taken).sites()), key=start_of)


def start_of(site: Site) -> int:
    return min(edit.start for reading in site for edit in reading.edits)


class _Rewriter(Conversion):
    """Finds the sites for one change of form."""

    def __init__(self, clauses: Clauses, old: int, new: int, taken: set[int]) -> None:
        super().__init__(clauses, old, new, taken)
        self.subjects: set[int] = set()  # the subject pronouns, and the imperatives that have none

    def sites(self) -> Iterator[Site]:
        yield from self._phrases()
        for find in (self._subject, self._formal_verb, self._informal_imperative, self._pronoun):
            for place in range(len(self.text.tokens)):
                if place not in self.taken and (site := find(place)):
                    self.taken.add(place)
                    yield site

    def _phrases(self) -> Iterator[Site]:
        for row in self.language.phrases:
            pattern = re.escape(row[self.old]).replace("'", "['’]")
            for found in re.finditer(rf"(?i)\b{pattern}\b", self.text.text):
                self.taken |= {n for n, token in enumerate(self.text.tokens) if token.start in range(*found.span())}
                if row[self.old] != row[self.new]:
                    yield [Reading((replacing(Token(found[0], *found.span(), ""), row[self.new]),))]

    # Subjects.

    def _subject(self, place: int) -> Site:
        """The readings of a subject pronoun, which may be an object too, or belong to an imperative."""
        if not self.rows(place, [self.language.subject]):
            return []
        pronoun = self.edit(place, self.language.subject[self.new])
        objects = [self.edit(place, row[self.new]) for row in self.rows(place, self.language.pronouns)]
        verb, cost = finite_verb(self, place)
        if verb is None:
            return [Reading((pronoun,))] if self._stands_alone(place) or not (objects or self.old == PLURAL) else []
        self.subjects.add(place)
        ordered = self._as_imperative(verb, place)
        site = [Reading((pronoun, *self.conjugated(verb, *coordinated(self, verb, place))))]
        if ordered:
            return [*site, *ordered] if self._may_be_stated(place) else ordered
        return site if cost is None else [*site, *(Reading((edit,), cost) for edit in objects)]

    def _stands_alone(self, place: int) -> bool:
        """True for a subject without a verb, as in *Und Sie?* or *wie Sie*, if the language uses the subject there."""
        text = self.text
        is_compared = place > 0 and text.words[place - 1] in self.language.comparing
        is_alone = text.opens(place) and (place == text.conjunct(place)[-1] or not text.is_plain(place))
        return self.old == FORMAL and bool(self.language.comparing) and (is_compared or is_alone)

    # Imperatives.

    def _as_imperative(self, verb: int, place: int) -> Site:
        """The reading of a verb and the formal pronoun after it as an imperative, which loses the pronoun."""
        text = self.text
        fits = self.old == FORMAL and self.language.imperative_has_subject and verb == place - 1 and text.opens(verb)
        if not fits or text.is_question(place) or not (word := self.verb(verb, imperative=True)):
            return []
        return [Reading((self.edit(verb, word)._replace(end=text.tokens[place].end),), UNLIKELY / 2)]

    def _may_be_stated(self, place: int) -> bool:
        """True if the source has more subjects than the other pronouns of the sentence account for."""
        text, (own, source) = self.text, self.text.aligned(place)
        stated = len(re.findall(self.language.source_subject, " ".join(source)))
        others = [n for n in own if n != place and self.rows(n, [self.language.subject])]
        return stated > sum(not (n and text.opens(n - 1) and self._looks_imperative(n - 1)) for n in others)

    def _looks_imperative(self, place: int) -> bool:
        return bool(self.language.conjugated(self.text.words[place], self.old, self.new, imperative=True))

    def _formal_verb(self, place: int) -> Site:
        """A verb that shows the formal form by its ending alone."""
        text, pattern = self.text, self.language.formal_verb
        if not (self.old == FORMAL and pattern and re.search(pattern, text.words[place])):
            return []
        is_ordered = text.opens(place) and self.subjects.isdisjoint(range(text.clause(place).start, place))
        word = (is_ordered and self.verb(place, imperative=True)) or self.verb(place)
        return [Reading((self.edit(place, word),))] if word else []

    def _informal_imperative(self, place: int) -> Site:
        """A clause's first word may be an imperative, and surely is one if a reflexive pronoun follows."""
        text, language = self.text, self.language
        if self.old == FORMAL or not text.opens(place) or not (word := self.verb(place, imperative=True)):
            return []
        subjects = {*language.other_subjects, language.subject[FORMAL]}
        if text.is_question(place) or any({text.words[n], text.tokens[n].text} & subjects for n in text.clause(place)):
            return []
        pronoun = f" {language.subject[self.new]}" * language.imperative_has_subject
        ordered = Reading((self.edit(place, word + pronoun),))
        if any(self.rows(n, language.reflexives) for n in text.conjunct(place)[: 2 if self.old == PLURAL else None]):
            self.subjects.add(place)
            return [ordered]
        return [] if self.old == PLURAL else [Reading((), UNLIKELY * 0.75), ordered]

    # Objects and possessives.

    def _pronoun(self, place: int) -> Site:
        rows = self.rows(place, self.language.reflexives)
        if rows and self._is_reflexive(place):
            rest = " ".join(self.text.words[place + 1 : self.text.conjunct(place).stop])
            rows = rows[-1:] if re.search(self.language.dative_before, rest) else rows[:1]
        else:
            rows = self.rows(place, self.language.pronouns)
        is_subject_too = self.rows(place, [self.language.subject]) and self.language.subordinators
        if is_subject_too and begins_sentence(self.text.text, self.text.tokens[place]):
            return []  # an object hardly begins a sentence, so this is the subject of somebody else's verb
        return [Reading((self.edit(place, word),)) for word in dict.fromkeys(row[self.new] for row in rows)]

    def _is_reflexive(self, place: int) -> bool:
        """True if the person who is addressed is the subject of the word's clause."""
        if place and self.text.words[place - 1] in self.language.not_reflexive_after:
            return False
        clause = self.text.clause(place)
        if is_infinitive(self, clause[-1]) and clause.start > self.text.sentence(place).start:
            clause = range(self.text.clause(clause.start - 1).start, clause.stop)
        subject = min(self.subjects.intersection(clause), key=lambda n: abs(n - place), default=None)
        if subject is None:
            return not set(self.text.aligned(place)[1]).isdisjoint(self.language.source_reflexives)
        return set(self.text.words[min(subject, place) : place]).isdisjoint(self.language.other_subjects)
