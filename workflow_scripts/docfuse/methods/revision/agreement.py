"""Making adjectives and participles agree with a word whose gender changes."""

from collections.abc import Iterable, Sequence

from docfuse.methods.revision import lexicon
from docfuse.methods.revision.language import Language, Pair
from docfuse.methods.revision.sites import Edit, Token, replacing

_INSIDE_A_PHRASE = (" ", "'", "’")


def towards(gender: str, pairs: Iterable[Pair]) -> list[Pair]:
    """Masculine and feminine pairs as (old, new), for a change to this gender."""
    return [pair if gender == "feminine" else (pair[1], pair[0]) for pair in pairs]


def inflected(language: Language, word: str, endings: Iterable[Pair]) -> str | None:
    """The adjective with its ending changed from old to new, or None if that gives no word."""
    if word in language.invariable or word in language.agreement.links:
        return None
    forms = lexicon.other_endings(word, endings)
    return next((form for form in forms if lexicon.knows(language.lexicon, form)), None)


def following(
    language: Language, after: Sequence[Token], gender: str, needs_link: bool, plural: bool = False
) -> list[Edit]:
    """Edits for the adjectives among the tokens `after` a pronoun or a noun. A pronoun's need a linking verb first."""
    rules, edits = language.agreement, list[Edit]()
    endings, expects_adjective = towards(gender, rules.plural_endings if plural else rules.endings), True
    linked: dict[str, str] = {}
    for token in after:
        if token.gap not in _INSIDE_A_PHRASE:
            break
        if token.text in rules.links:
            needs_link, expects_adjective, linked = False, True, dict(towards(gender, rules.after_link))
        elif token.text in linked:
            edits.append(replacing(token, linked[token.text]))
        elif token.text in rules.conjunctions and edits:
            expects_adjective = True
        elif token.text not in rules.fillers:
            if needs_link or not expects_adjective or not token.text.islower():
                break
            if (form := inflected(language, token.text, endings)) is None:
                break
            edits.append(replacing(token, form))
            expects_adjective = False
    return edits
