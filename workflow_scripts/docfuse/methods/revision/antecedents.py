"""The genders of the nouns that a pronoun could refer to, as their determiners show them."""

from collections.abc import Sequence

from docfuse.methods.revision import lexicon
from docfuse.methods.revision.language import Language, Pronoun
from docfuse.methods.revision.sites import Token, tokens_of

_MOST_ADJECTIVES = 2


def genders_in(language: Language, pronoun: Pronoun, text: str) -> frozenset[str] | None:
    """The genders that the text's noun phrases may have. An entry of two words overrules one of its last word alone."""
    if not pronoun.antecedents:
        return None
    tokens, genders = tokens_of(text), set[str]()
    for place, token in enumerate(tokens):
        entries = [f"{tokens[place - 1].lower} {token.lower}", token.lower] if place else [token.lower]
        shown = ({gender for gender, own in pronoun.antecedents.items() if entry in own} for entry in entries)
        if (first := next(filter(None, shown), None)) and _noun_follows(language, pronoun, tokens[place + 1 :]):
            genders |= first
    return frozenset(genders)


def _noun_follows(language: Language, pronoun: Pronoun, after: Sequence[Token]) -> bool:
    """Where nouns are capitalised they can be found, and a singular pronoun's must be in the singular."""
    for token in after[: _MOST_ADJECTIVES + 1]:
        if token.gap not in (" ", "'", "’"):
            break
        if not language.capitalised_nouns:
            return True
        if token.text[0].isupper():
            return pronoun.plural or lexicon.is_lemma(language.lexicon, token.text)
    return False
