"""Finding the noun phrases of a draft that name a person, and offering them in the other gender."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from docfuse.methods.revision.agreement import following, inflected, towards
from docfuse.methods.revision.language import SEXES, Case, Language, People, Sex
from docfuse.methods.revision.nouns import feminine_of, masculines_of
from docfuse.methods.revision.sites import Edit, Site, Token, Variant, replacing, tokens_of

_MOST_MODIFIERS = 4  # words between a determiner and its noun
_INSIDE_A_PHRASE = (" ", "'", "’", "-", ", ")


@dataclass(frozen=True)
class _Phrase:
    """A word that may be a noun, with the words around it."""

    determiner: Token | None
    modifiers: Sequence[Token]
    """The words before the noun, back to the determiner if there is one."""
    noun: Token
    after: Sequence[Token]


def person_sites(language: Language, source: str, source_context: Sequence[str], draft: str) -> Iterator[Site]:
    """The phrases whose other gender has a cue in the source context."""
    people = language.people
    if people is None or any(token.lower in people.unless for token in tokens_of(source)):
        return
    cues = [_cues(people, sentence) for sentence in source_context]
    latest = next((counts for counts in reversed(cues) if any(counts.values())), dict.fromkeys(SEXES, 0))
    own, tokens, earlier = _cues(people, source), tokens_of(draft), 0
    has_pronoun = any(token.lower in each.source for token in tokens_of(source) for each in language.pronouns)
    for place in range(len(tokens) if any(latest.values()) else 0):
        phrase = _phrase(people, tokens, place)
        for old, new in (SEXES, SEXES[::-1]):
            pronoun = None if has_pronoun or own[old] else people.pronouns.get(new, {}).get(phrase.noun.lower)
            if not latest[new]:
                continue
            changes = [(replacing(phrase.noun, pronoun),)] if pronoun else _changes(language, people, phrase, new)
            if not changes:
                continue
            features = {
                "cue against": float(latest[old] > 0),
                "own cue for": float(own[new] > 0),
                "own cue against": float(own[old] > 0),
                "before a name": float(_precedes_name(phrase)),
                "pronoun": float(pronoun is not None),
                "later person": float(earlier > 0),
            }
            others = (Variant(edits, frozenset([new]), features) for edits in changes)
            yield Site("person", phrase.noun.text, (Variant((), frozenset([old])), *others))
            earlier += 1
            break


def _cues(people: People, sentence: str) -> dict[Sex, int]:
    words = [token.lower for token in tokens_of(sentence)]
    return {sex: sum(word in people.cues[sex] for word in words) for sex in SEXES}


def _precedes_name(phrase: _Phrase) -> bool:
    return any(token.gap == " " and token.text[0].isupper() for token in phrase.after[:1])


def _phrase(people: People, tokens: Sequence[Token], place: int) -> _Phrase:
    determiners = {word for case in people.cases for pair in case.determiners for word in pair}
    first = place
    while first and tokens[first].gap == "-":  # the parts of a compound before its head
        first -= 1
    start = first
    while start and first - start <= _MOST_MODIFIERS and tokens[start].gap in _INSIDE_A_PHRASE:
        if tokens[start].gap == ", " and start == first:  # a comma may stand only between adjectives
            break
        start -= 1
        if tokens[start].lower in determiners or tokens[start].lower in people.other_determiners:
            return _Phrase(tokens[start], tokens[start + 1 : first], tokens[place], tokens[place + 1 :])
    return _Phrase(None, tokens[start:first], tokens[place], tokens[place + 1 :])


def _changes(language: Language, people: People, phrase: _Phrase, gender: Sex) -> list[tuple[Edit, ...]]:
    """Each way to put the phrase into this gender. Where its case or its extent is in doubt, the judges choose."""
    if any(token.gap == "-" for token in phrase.after[:1]):
        return []
    other_forms = feminine_of if gender == "feminine" else masculines_of
    changes = [
        (*before, replacing(phrase.noun, noun), *after)
        for case in people.cases
        for before in _before_noun(language, people, case, phrase, gender)
        for noun in other_forms(language, people, phrase.noun.text, case.noun_endings)
        for after in _after_noun(language, people, phrase, gender)
    ]
    return list(dict.fromkeys(changes))


def _before_noun(language: Language, people: People, case: Case, phrase: _Phrase, gender: Sex) -> list[list[Edit]]:
    """The edits of the determiner and the adjectives, for each way in which the phrase can be in this case."""
    endings = towards(gender, case.adjectives)
    forms = [(token, inflected(language, token.text, endings)) for token in phrase.modifiers]
    if not case.determiners:
        if _has_determiner(language, people, phrase):
            return []
        return [[replacing(token, form) for token, form in forms[-1:] if form and token.text.islower()]]
    if phrase.determiner is None or (forms and forms[-1][1] is None and forms[-1][0].text.islower()):
        return []
    adjectives = [replacing(token, form) for token, form in forms if form and token.text.islower()]
    news = [new for old, new in towards(gender, case.determiners) if old == phrase.determiner.lower]
    return [[replacing(phrase.determiner, new), *adjectives] for new in news]


def _has_determiner(language: Language, people: People, phrase: _Phrase) -> bool:
    """True if the determiner is surely this noun's: it stands right before it, or before its adjectives."""
    if phrase.determiner is None or not phrase.modifiers:
        return phrase.determiner is not None
    last = phrase.modifiers[-1].text
    endings = tuple(ending for case in people.cases for pair in case.adjectives for ending in pair)
    is_adjective = last.endswith(endings) and last not in language.invariable
    return is_adjective and all(token.text.islower() or token.gap == "-" for token in phrase.modifiers[-1:])


def _after_noun(language: Language, people: People, phrase: _Phrase, gender: Sex) -> list[list[Edit]]:
    """A word that looks like a relative pronoun may be an article, so it is offered both changed and unchanged."""
    relatives = [
        [replacing(token, new)]
        for token in phrase.after[:1]
        for old, new in towards(gender, people.relatives)
        if token.gap == ", " and token.text == old
    ]
    return [*relatives, following(language, phrase.after, gender, needs_link=False)]
