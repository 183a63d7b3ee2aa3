"""Finding the words of a translation that address somebody, and writing them in another form of address.

Rules find the pronouns and their verbs. Where they cannot tell a word's role, a site has several readings, among
which the TM chooses.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from docfuse.methods.revision.sites import Edit, Token, begins_sentence, replacing, respelt
from docfuse.methods.steering.clauses import Clauses
from docfuse.methods.steering.language import FORMAL, INFORMAL, PLURAL, Language, Row

_UNLIKELY = 8.0  # nats by which the TM must prefer a reading that the word order speaks against
_APOSTROPHES = ("'", "’")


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


class _Rewriter:
    """Finds the sites for one change of form. `taken` holds the words that belong to a site already."""

    def __init__(self, clauses: Clauses, old: int, new: int, taken: set[int]) -> None:
        self.text, self.language, self.old, self.new, self.taken = clauses, clauses.language, old, new, taken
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

    # Words.

    def _rows(self, place: int, rows: Sequence[Row]) -> list[Row]:
        """The rows that have the word in the old form. A formal word that has a capital must be written with it."""
        token, word = self.text.tokens[place], self.text.words[place]
        if self.text.text.startswith(_APOSTROPHES, token.end):
            word = next((whole for whole, rest in self.language.elided.items() if rest == word), word)
        spellings = {word} if token.text.islower() else {word, word.capitalize()}
        if not self.text.is_plain(place) and any(word.capitalize() == row[FORMAL] for row in self.language.pronouns):
            spellings.remove(word)
        found = [row for row in rows if row[self.old] in spellings]
        return found if found and self.text.addresses(place) else []

    def _edit(self, place: int, word: str) -> Edit:
        text, token = self.text.text, self.text.tokens[place]
        is_capital = begins_sentence(text, token) and not token.text.islower()
        _, end, new = replacing(token, word) if is_capital or text.isupper() else Edit(0, token.end, word)
        if word in self.language.elided and re.match(r"(?i) [aeiouyhâéèêîô]", text[end : end + 2]):
            end, new = end + 1, new[: len(self.language.elided[word])] + ("’" if "’" in text else "'")
        elif token.lower in self.language.elided.values() and text.startswith(_APOSTROPHES, end):
            end, new = end + 1, f"{new} "
        return respelt(text, Edit(token.start, end, new), self.language.spelling)

    def _verb(self, place: int, imperative: bool = False) -> str | None:
        """The word in the new form, if it is a verb in the old one."""
        if place in self.taken or not self.text.is_plain(place):
            return None
        return self.language.conjugated(self.text.words[place], self.old, self.new, imperative)

    def _conjugated(self, *places: int) -> tuple[Edit, ...]:
        edits = tuple(self._edit(place, verb) for place in places if (verb := self._verb(place)))
        self.taken.update(places)
        return edits

    # Subjects.

    def _subject(self, place: int) -> Site:
        """The readings of a subject pronoun, which may be an object too, or belong to an imperative."""
        if not self._rows(place, [self.language.subject]):
            return []
        pronoun = self._edit(place, self.language.subject[self.new])
        objects = [self._edit(place, row[self.new]) for row in self._rows(place, self.language.pronouns)]
        verb, cost = self._finite_verb(place)
        if verb is None:
            return [Reading((pronoun,))] if self._stands_alone(place) or not (objects or self.old == PLURAL) else []
        self.subjects.add(place)
        ordered = self._as_imperative(verb, place)
        site = [Reading((pronoun, *self._conjugated(verb, *self._coordinated(verb, place))))]
        if ordered:
            return [*site, *ordered] if self._may_be_stated(place) else ordered
        return site if cost is None else [*site, *(Reading((edit,), cost) for edit in objects)]

    def _stands_alone(self, place: int) -> bool:
        """True for a subject without a verb, as in *Und Sie?* or *wie Sie*, if the language uses the subject there."""
        text = self.text
        is_compared = place > 0 and text.words[place - 1] in self.language.comparing
        is_alone = text.opens(place) and (place == text.conjunct(place)[-1] or not text.is_plain(place))
        return self.old == FORMAL and bool(self.language.comparing) and (is_compared or is_alone)

    def _finite_verb(self, place: int) -> tuple[int | None, float | None]:
        """The verb of a subject, and the cost of reading the pronoun as an object instead, if that is possible."""
        text, language = self.text, self.language
        own = text.conjunct(place)
        has_rival = not set(text.words[own.start : place + 2]).isdisjoint(language.other_subjects)
        cost = -_UNLIKELY if has_rival else _UNLIKELY
        if place - 1 in own and self._verb(place - 1) and self._may_invert(place):
            is_sure = not has_rival and (text.opens(place - 1) or language.is_auxiliary(text.words[place - 1]))
            return place - 1, None if is_sure else cost
        following = next((n for n in range(place + 1, own.stop) if text.words[n] not in language.clitics), None)
        if not language.subordinators:
            is_object = place - 1 in own and text.words[place - 1] in language.clitics
            return following if following and not is_object and self._verb(following) else None, None
        if text.opens(place) and following and self._verb(following):
            return following, None
        return self._later_verb(place, following, cost)

    def _later_verb(self, place: int, following: int | None, cost: float) -> tuple[int | None, float | None]:
        """The same for a subject that begins no main clause."""
        text, language = self.text, self.language
        before = text.words[text.conjunct(place).start : place]
        is_sure = bool(before) and before[-1] in language.subordinators
        if self.old == PLURAL and not is_sure:  # the word is more often a possessive or an object
            return None, None
        if (last := self._last_verb(place, is_sure or self.old == INFORMAL)) is not None:
            return last, None if is_sure else -_UNLIKELY if any(map(language.is_auxiliary, before)) else cost / 2
        return following if following and self._verb(following) else None, 0.0

    def _may_invert(self, place: int) -> bool:
        """Where a hyphen joins verb and pronoun, the pronoun is an imperative's object unless this is a question."""
        if self.language.imperative_has_subject:
            return True
        is_finite = self.text.is_question(place) or not self._verb(place - 1, imperative=True)
        return self.text.tokens[place].gap == "-" and (is_finite or self.old == INFORMAL)

    def _last_verb(self, place: int, is_subject: bool) -> int | None:
        """The verb that ends a subordinate clause. If none does, other clauses may interrupt it."""
        text = self.text
        own, clause = text.conjunct(place), text.clause(place)
        places = [own.stop - 1, clause.stop - 1]
        if is_subject:
            later = dict.fromkeys(map(text.clause, range(clause.stop, text.sentence(place).stop)))
            has_own = {*self.language.subordinators, *self.language.other_subjects, *self.language.subject}
            places += [n for n in clause if self.old == INFORMAL or self.language.is_auxiliary(text.words[n])]
            places += [each[-1] for each in later if text.words[each.start] not in has_own][:1]
        return next((n for n in places if n > place and self._verb(n) and not self._is_infinitive(n)), None)

    def _is_infinitive(self, place: int) -> bool:
        pattern = self.language.infinitive_clause
        return bool(pattern and re.search(pattern, " ".join(self.text.words[max(0, place - 1) : place + 1])))

    def _coordinated(self, verb: int, subject: int) -> Iterator[int]:
        """The verbs of the later conjuncts that share the subject. After an auxiliary, most are infinitives."""
        text, language = self.text, self.language
        is_last, clause = verb > subject and not text.opens(subject) and bool(language.subordinators), text.clause(verb)
        conjuncts = [text.conjunct(n + 1) for n in clause[:-1] if n > verb and text.words[n] in language.conjunctions]
        for conjunct in conjuncts:
            words = set(text.words[conjunct.start : conjunct.stop])
            if not words.isdisjoint([*language.other_subjects, language.subject[self.old].lower()]):
                return
            other = conjunct[-1 if is_last else 0]
            if language.is_auxiliary(text.words[other]) or is_last or not language.is_auxiliary(text.words[verb]):
                yield from [other] if self._verb(other) and not self._is_infinitive(other) else []

    # Imperatives.

    def _as_imperative(self, verb: int, place: int) -> Site:
        """The reading of a verb and the formal pronoun after it as an imperative, which loses the pronoun."""
        text = self.text
        fits = self.old == FORMAL and self.language.imperative_has_subject and verb == place - 1 and text.opens(verb)
        if not fits or text.is_question(place) or not (word := self._verb(verb, imperative=True)):
            return []
        return [Reading((self._edit(verb, word)._replace(end=text.tokens[place].end),), _UNLIKELY / 2)]

    def _may_be_stated(self, place: int) -> bool:
        """True if the source has more subjects than the other pronouns of the sentence account for."""
        text, (own, source) = self.text, self.text.aligned(place)
        stated = len(re.findall(self.language.source_subject, " ".join(source)))
        others = [n for n in own if n != place and self._rows(n, [self.language.subject])]
        return stated > sum(not (n and text.opens(n - 1) and self._looks_imperative(n - 1)) for n in others)

    def _looks_imperative(self, place: int) -> bool:
        return bool(self.language.conjugated(self.text.words[place], self.old, self.new, imperative=True))

    def _formal_verb(self, place: int) -> Site:
        """A verb that shows the formal form by its ending alone."""
        text, pattern = self.text, self.language.formal_verb
        if not (self.old == FORMAL and pattern and re.search(pattern, text.words[place])):
            return []
        is_ordered = text.opens(place) and self.subjects.isdisjoint(text.clause(place))
        word = (is_ordered and self._verb(place, imperative=True)) or self._verb(place)
        return [Reading((self._edit(place, word),))] if word else []

    def _informal_imperative(self, place: int) -> Site:
        """A clause's first word may be an imperative, and surely is one if a reflexive pronoun follows."""
        text, language = self.text, self.language
        if self.old == FORMAL or not text.opens(place) or not (word := self._verb(place, imperative=True)):
            return []
        if text.is_question(place) or any(text.words[n] in language.other_subjects for n in text.clause(place)):
            return []
        pronoun = f" {language.subject[self.new]}" * language.imperative_has_subject
        ordered = Reading((self._edit(place, word + pronoun),))
        if any(self._rows(n, language.reflexives) for n in text.conjunct(place)[: 2 if self.old == PLURAL else None]):
            self.subjects.add(place)
            return [ordered]
        return [] if self.old == PLURAL else [Reading((), _UNLIKELY * 0.75), ordered]

    # Objects and possessives.

    def _pronoun(self, place: int) -> Site:
        rows = self._rows(place, self.language.reflexives)
        if rows and self._is_reflexive(place):
            rest = " ".join(self.text.words[place + 1 : self.text.conjunct(place).stop])
            rows = rows[-1:] if re.search(self.language.dative_before, rest) else rows[:1]
        else:
            rows = self._rows(place, self.language.pronouns)
        is_subject_too = self._rows(place, [self.language.subject]) and self.language.subordinators
        if is_subject_too and begins_sentence(self.text.text, self.text.tokens[place]):
            return []  # an object hardly begins a sentence, so this is the subject of somebody else's verb
        return [Reading((self._edit(place, word),)) for word in dict.fromkeys(row[self.new] for row in rows)]

    def _is_reflexive(self, place: int) -> bool:
        """True if the person who is addressed is the subject of the word's clause."""
        clause = self.text.clause(place)
        if self._is_infinitive(clause[-1]) and clause.start > self.text.sentence(place).start:
            clause = range(self.text.clause(clause.start - 1).start, clause.stop)
        subject = min(self.subjects.intersection(clause), key=lambda n: abs(n - place), default=None)
        if subject is None:
            return not set(self.text.aligned(place)[1]).isdisjoint(self.language.source_reflexives)
        return set(self.text.words[min(subject, place) : place]).isdisjoint(self.language.other_subjects)
