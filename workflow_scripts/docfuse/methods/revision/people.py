"""Finding the noun phrases of a draft that name a person, and offering them in the other gender."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

from docfuse.methods.revision.agreement import following, inflected, towards
from docfuse.methods.revision.language import SEXES, Case, Language, People, Sex
from docfuse.methods.revision.nouns import feminine_of, masculines_of
from docfuse.methods.revision.sites import Edit, Site, Token, Variant, replacing, respelt, tokens_of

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
    before: Token | None = None
    """The word before the determiner."""

    def word_at(self, edit: Edit) -> str:
        tokens = [*filter(None, [self.determiner]), *self.modifiers, self.noun, *self.after]
        return next(token.text for token in tokens if token.start == edit.start)


def person_sites(language: Language, source: str, source_context: Sequence[str], draft: str) -> Iterator[Site]:
    """The phrases whose other gender has a cue in the latest context sentence with any cue."""
    people, words = language.people, {token.lower for token in tokens_of(source)}
    if people is None or words.intersection(people.unless):
        return
    cues = [_cues(people, sentence) for sentence in source_context]
    latest, own = next(filter(None, reversed(cues)), set[Sex]()), _cues(people, source)
    # A sentence that itself shows only the draft's gender needs no context.
    directions = [(old, new) for old, new in (SEXES, SEXES[::-1]) if new in latest and own != {old}]
    directions = [(old, new) for old, new in directions if not _found(people.stated.get(old, ()), source)]
    has_plural = _found(people.plural_if, source)
    has_pronoun = any(words.intersection(pronoun.source) for pronoun in language.pronouns)
    newcomers = () if _found(people.describing, source) else people.indefinite
    tokens, earlier = tokens_of(draft), 0
    for phrase in (_phrase(people, tokens, place) for place in range(len(tokens) if directions else 0)):
        if phrase.determiner and phrase.determiner.lower in newcomers and _has_determiner(language, people, phrase):
            continue
        for old, new in directions:
            pronoun = None if has_pronoun or old in own else people.pronouns.get(new, {}).get(phrase.noun.lower)
            changes = [(replacing(phrase.noun, pronoun),)] if pronoun else _changes(language, people, phrase, new)
            if not changes or (has_plural and not pronoun and _may_be_plural(language, people, phrase)):
                continue
            changes = [tuple(respelt(draft, edit, language.spelling) for edit in edits) for edits in changes]
            features = {
                "cue against": float(old in latest | own),
                "cue further back": float(new not in cues[-1]),
                "own cue": float(new in own),
                "before a name": float(not pronoun and _precedes_name(phrase)),
                "added pronoun": float(pronoun is not None),
                "later person": float(earlier > 0),
            }
            others = (Variant(edits, _head(phrase, edits), frozenset([new]), features) for edits in changes)
            yield Site("person", (Variant((), phrase.noun.lower, frozenset([old])), *others))
            earlier += 1
            break


def _cues(people: People, sentence: str) -> set[Sex]:
    words = {token.lower for token in tokens_of(sentence)}
    return {sex for sex in SEXES if words.intersection(people.cues[sex])}


def _found(patterns: Sequence[str], source: str) -> bool:
    return any(re.search(pattern, source.lower().replace("’", "'")) for pattern in patterns)


def _may_be_plural(language: Language, people: People, phrase: _Phrase) -> bool:
    """True if nothing shows that the noun is a singular, as in *Lehrer streiken* or *viele der Lehrer*."""
    if phrase.determiner and _has_determiner(language, people, phrase):
        return phrase.determiner.lower in people.plural_determiners and phrase.before is not None
    is_marked = any(token.lower in people.singular_after for token in phrase.modifiers)
    return not (is_marked or _precedes_name(phrase))


def _head(phrase: _Phrase, edits: Sequence[Edit]) -> str:
    return next(edit.new.lower() for edit in edits if edit.end == phrase.noun.end)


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
            before = tokens[start - 1] if start else None
            return _Phrase(tokens[start], tokens[start + 1 : first], tokens[place], tokens[place + 1 :], before)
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
    return [edits for edits in dict.fromkeys(changes) if any(edit.new != phrase.word_at(edit) for edit in edits)]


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
    after = phrase.after
    if any(token and token.lower in people.prepositions for token in (phrase.before, phrase.determiner)):
        after = list(takewhile(lambda token: token.text not in language.agreement.links, after))
    return [*relatives, following(language, after, gender, needs_link=False)]
