"""A language pair's file: which words of a translation may depend on context, and their other forms."""

import re
from pathlib import Path
from typing import Annotated, Literal

import yaml
from pydantic import AfterValidator, Field, model_validator

from docfuse.corpus.languages import primary
from docfuse.errors import UserError
from docfuse.files import checked
from docfuse.methods.revision.lexicon import available
from docfuse.records import Record
from docfuse.testsets.word_lists import Lower, Word

BUILT_IN = Path(__file__).with_name("languages")
PRONOUN_MARK = "@"
"""Stands for the source's pronoun in a pattern."""

Sex = Literal["masculine", "feminine"]
SEXES: tuple[Sex, Sex] = ("masculine", "feminine")
Pair = tuple[str, str]
"""A masculine word or ending, and the feminine one."""


def _expression(text: str) -> str:
    try:
        re.compile(text)
    except re.error as error:
        raise ValueError(f"'{text}' is no regular expression ({error})") from error
    return text


def _marked(text: str) -> str:
    if PRONOUN_MARK not in text:
        raise ValueError(f"'{text}' lacks the {PRONOUN_MARK} that stands for the pronoun")
    return text


Expression = Annotated[str, AfterValidator(_expression)]
"""A regular expression that is searched for in the lower-cased source."""
Pattern = Annotated[Expression, AfterValidator(_marked)]


class Pronoun(Record):
    """A source pronoun whose translation has the gender of the noun that it refers to."""

    source: list[Lower] = Field(min_length=1)
    forms: dict[str, Annotated[dict[str, Lower], Field(min_length=2)]] = Field(min_length=1)
    """For each case, the word of each gender. A word is replaced only by others of a case that it has."""
    plural: bool = False
    stand_ins: dict[Lower, Lower] = {}
    """Words that are varied like one of the forms, but never offered."""
    unmarked: list[Lower] = []
    """The words that are right when the pronoun refers to no noun."""
    antecedents: dict[str, list[str]] = {}
    """For each gender, the determiners of the nouns that it can refer to, alone or with the word before them."""
    subject: str | None = None
    """The case of a subject. Only this case is offered at a sentence's start, and only with it do adjectives agree."""
    subject_if: list[Pattern] = []
    """Where the source shows that the pronoun is a subject."""
    unless: list[Pattern] = []
    """Where the source shows that the pronoun refers to no noun, so that it is left alone."""
    unless_draft: list[Pattern] = []
    """Where the draft shows that a word is an article or in an idiom. Case counts, and @ precedes the word."""

    @model_validator(mode="after")
    def _names_exist(self) -> "Pronoun":
        if self.subject is not None and self.subject not in self.forms:
            raise ValueError(f"the subject's case '{self.subject}' is none of the forms' ({', '.join(self.forms)})")
        words = {word for case in self.forms.values() for word in case.values()}
        if strangers := sorted({*self.stand_ins.values(), *self.unmarked} - words):
            raise ValueError(f"'{strangers[0]}' is not among the forms")
        genders = {gender for case in self.forms.values() for gender in case}
        if strangers := sorted(set(self.antecedents) - genders):
            raise ValueError(f"`antecedents` names the gender '{strangers[0]}', which no form has")
        return self


class Case(Record):
    """How a noun phrase in the singular shows its gender, in one case and after one kind of determiner."""

    determiners: list[Pair] = []
    """Without any, this describes a noun that has no determiner."""
    adjectives: list[Pair] = []
    """The endings of adjectives before the noun."""
    noun_endings: list[str] = [""]
    """What the case may add to a masculine noun."""


class People(Record):
    """Nouns for people, which have a masculine and a feminine form."""

    cues: dict[Sex, list[Lower]] = Field(min_length=2)
    """Source words that show somebody's gender. A gender is offered only after one of its cues."""
    unless: list[Lower] = []
    """A source sentence with one of these words is left alone."""
    stated: dict[Sex, list[Expression]] = {}
    """Where the source states a gender with a noun, such as 'queen'. Nobody of that gender in it is then changed."""
    plural_if: list[Expression] = []
    """Where the source speaks of several people. A noun that could be their plural is then left alone."""
    plural_determiners: list[Lower] = []
    """Singular determiners that can also stand before a plural, inside a sentence."""
    singular_after: list[Lower] = []
    """Words after which a noun without a determiner is taken for a singular all the same."""
    prepositions: list[Lower] = []
    """A noun after one of these is not the subject, so no adjective after the verb agrees with it."""
    nouns: list[tuple[Word, Word]] = []
    endings: list[Pair] = []
    """Of regular nouns, which need not be listed."""
    proof: str = ""
    """A regular noun names a person if the lexicon has its feminine form with this ending added."""
    not_people: list[Word] = []
    """Masculine nouns that pass that test, but mostly name things."""
    compound_links: list[str] = []
    """Letters that may join the parts of a compound."""
    cases: list[Case] = Field(min_length=1)
    other_determiners: list[Lower] = []
    """A noun after one of these is a plural or somebody else, and is left alone."""
    indefinite: list[Lower] = []
    """Determiners that bring in somebody new, whose noun is left alone unless `describing` matches."""
    describing: list[Expression] = []
    """Where an indefinite noun of the source may describe somebody who is known, as in 'was a teacher'."""
    relatives: list[Pair] = []
    """Relative pronouns, which follow the noun and a comma."""
    pronouns: dict[Sex, dict[Lower, Lower]] = {}
    """For a change to each gender, the replacements of pronouns that the TM added though the source has none."""


class Agreement(Record):
    """Adjectives and participles that follow a subject pronoun or a noun, and agree with it."""

    links: list[Lower] = []
    """Verbs such as 'is'. One of them must stand between a pronoun and its adjective."""
    fillers: list[Lower] = []
    """Other words that may stand between them."""
    after_link: list[Pair] = []
    """Words that agree only after a linking verb, and that another adjective may follow."""
    conjunctions: list[Lower] = []
    """Words that join two adjectives."""
    endings: list[Pair] = []
    plural_endings: list[Pair] = []


class Language(Record):
    about: str = ""
    lexicon: Annotated[str, AfterValidator(available)] | None = None
    """The language of simplemma's word list, which must have every form that is made by changing an ending."""
    capitalised_nouns: bool = False
    """Whether the language capitalises nouns and writes their compounds as one word."""
    pronouns: list[Pronoun] = []
    also_translates: dict[Word, list[Lower]] = {}
    """For a target word, other source words that it translates. It is left alone if the source has one of them."""
    people: People | None = None
    agreement: Agreement = Agreement()
    invariable: list[Lower] = []
    """Words that end like adjectives but are none."""
    spelling: dict[str, str] = {}
    """Corrections for two words that a change may bring together."""

    @model_validator(mode="after")
    def _varies_something(self) -> "Language":
        if not self.pronouns and not self.people:
            raise ValueError("nothing would be varied; give `pronouns` or `people`")
        if self.people and self.people.endings and not self.lexicon:
            raise ValueError("`people.endings` need a `lexicon`, or any word would pass for a person")
        return self


def built_in_file(source: str, target: str) -> Path | None:
    path = BUILT_IN / f"{primary(source)}-{primary(target)}.yaml"
    return path if path.is_file() else None


def language_of(languages: tuple[str, str], own_file: Path | None = None) -> Language:
    """The user's own file, or else the pair's built-in one."""
    if not (path := own_file or built_in_file(*languages)):
        pairs = " and ".join(sorted(file.stem for file in BUILT_IN.glob("*.yaml")))
        raise UserError(
            f"revision has language files for {pairs}, but none for {'-'.join(languages)}; "
            f"write one like {BUILT_IN / 'en-de.yaml'}, and name it as the method's `language_file`"
        )
    return read_language(path)


def read_language(path: Path) -> Language:
    try:
        # This loader reads every value as text, so that words such as "on" and "no" stay words.
        fields = yaml.load(path.read_text(encoding="utf-8-sig"), yaml.BaseLoader)
    except OSError as error:
        raise UserError(f"cannot read the language file {path}: {error.strerror}") from error
    except (yaml.YAMLError, UnicodeDecodeError) as error:
        raise UserError(f"{path} is not valid YAML in UTF-8: {' '.join(str(error).split())}") from error
    return checked(Language, fields, path, f"compare it with {BUILT_IN / 'en-de.yaml'}")
