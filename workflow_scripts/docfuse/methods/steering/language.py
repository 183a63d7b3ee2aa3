"""A language pair's file of the words that address somebody in each form of address, and of what marks a noun."""

import re
from functools import cache
from itertools import chain
from typing import Annotated

import yaml
from pydantic import AfterValidator, Field

from docfuse.methods.revision.lexicon import knows, lemma
from docfuse.methods.steering import language_file
from docfuse.records import Record

FORMAL, INFORMAL, PLURAL = range(3)
Row = Annotated[list[str], Field(min_length=2, max_length=3), AfterValidator(lambda row: [*row, row[FORMAL]][:3])]
"""A word or ending in the formal, the informal, and the informal plural. Without the last, the formal serves for it."""

_WHOLE_VERB = 4  # letters; a shorter formal ending is never a word of its own


class Language(Record):
    about: str = ""
    lexicon: str
    """The language of simplemma's word list, which must know each verb form that is made by changing an ending."""
    addressee: list[str]
    """The source's words for the person who is addressed."""
    source_subject: str = ""
    """A regular expression for such a word as a subject, among the source's words in lower case."""
    plural_if: list[str] = []
    """Regular expressions for where the lower-cased source addresses several people."""

    subject: Row
    pronouns: list[Row]
    """Objects and possessives. Where a word has several rows, the TM chooses."""
    reflexives: list[Row] = []
    """The accusative, and then the dative."""
    source_reflexives: list[str] = []
    not_reflexive_after: list[str] = []
    dative_before: str = ""
    """A regular expression for the rest of a clause, in lower case, that makes its reflexive pronoun a dative."""
    phrases: list[Row] = []
    """Phrases that are replaced as a whole."""
    also_translates: dict[str, list[str]] = {}
    """For a pronoun in lower case, the other source words that it may translate."""

    verbs: list[Row]
    """Endings of finite verbs, or whole verbs. The longest that gives a known word is taken."""
    imperatives: list[Row]
    infinitive: str
    """A regular expression for a verb's dictionary form."""
    not_verbs: list[str] = []
    auxiliaries: list[str] = []
    """Verbs that take an infinitive or a participle, by their dictionary form."""
    no_imperative: list[str] = []
    """Words that look like imperatives but are none."""
    formal_verb: str | None = None
    """A regular expression for the verbs that show the formal form even without a pronoun."""
    imperative_has_subject: bool = False
    """Whether the formal imperative is followed by the subject pronoun."""

    conjunctions: list[str] = []
    openers: list[str] = []
    """Words that may stand before the subject or the imperative that begins a clause."""
    comparing: list[str] = []
    """Words after which the subject stands without a verb."""
    other_subjects: list[str] = []
    subordinators: list[str] = []
    """Words that send the verb to the clause's end. Only a language with such clauses lists any."""
    infinitive_clause: str | None = None
    """A regular expression for a clause that has the subject of the clause before it."""
    clitics: list[str] = []
    """Words that may stand between the subject and its verb."""
    elided: dict[str, str] = {}
    """For each word that loses its vowel before another, what is left of it before the apostrophe."""
    judged_as: dict[str, str] = {}
    """For a word that the TM seldom writes, one that agrees in the same way and that it knows better."""
    spelling: dict[str, str] = {}
    """Corrections for two words that a change may bring together."""

    source_lexicon: str
    determiners: list[str]
    """Source words after which the next two are likely to hold a noun."""
    blank: str
    """A source noun that says nothing."""
    noun: str
    """A regular expression for the target words that may be nouns."""

    def conjugated(self, word: str, old: int, new: int, imperative: bool = False) -> str | None:
        """The lower-case verb in the form `new`, if it is one in the form `old`."""
        if word in self.not_verbs or (imperative and word in self.no_imperative):
            return None
        rows = [row for row in (self.imperatives if imperative else self.verbs) if word.endswith(row[old])]
        rows.sort(key=lambda row: -len(row[old]))
        others = [word.removesuffix(row[old]) + row[new] for row in rows]
        if rows and word == rows[0][old] and len(rows[0][FORMAL]) >= _WHOLE_VERB:
            return others[0]
        if old == FORMAL and not knows(self.lexicon, word):  # a new verb is a regular one
            return next((other for row, other in zip(rows, others, strict=True) if len(row[old]) < _WHOLE_VERB), None)
        verbs = [other for other in others if knows(self.lexicon, other) and self.is_verb(word, other)]
        related = [other for other in verbs if self._are_related(word, other)]
        return next(filter(self._is_present, related) if imperative and old != FORMAL else chain(related, verbs), None)

    def _is_present(self, formal: str) -> bool:
        """True for a formal verb in the present tense. Only such a verb has an imperative."""
        informal = self.conjugated(formal, FORMAL, INFORMAL)
        is_past = re.search(self.infinitive, formal) and lemma(self.lexicon, formal) != formal
        return informal is not None and not is_past and self._are_related(formal, informal)

    def is_verb(self, *forms: str) -> bool:
        return any(re.search(self.infinitive, lemma(self.lexicon, form)) for form in forms)

    def _are_related(self, *forms: str) -> bool:
        """True for forms of one verb. The lexicon may list one under a noun that is a letter shorter."""
        short, long = sorted((lemma(self.lexicon, form) for form in forms), key=len)
        return short in (long, long[:-1])

    def is_auxiliary(self, word: str) -> bool:
        return lemma(self.lexicon, word) in self.auxiliaries


@cache
def language_of(languages: tuple[str, str]) -> Language | None:
    path = language_file(*languages)
    # This loader reads every value as text, so that words such as "on" and "y" stay words.
    return Language.model_validate(yaml.load(path.read_text(encoding="utf-8"), yaml.BaseLoader)) if path else None
