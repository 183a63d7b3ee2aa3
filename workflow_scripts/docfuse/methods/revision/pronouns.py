"""Finding the words of a draft that translate the source's pronouns, and offering them in the other genders."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from math import log

from docfuse.methods.revision.agreement import following
from docfuse.methods.revision.antecedents import genders_in
from docfuse.methods.revision.language import PRONOUN_MARK, Language, Pronoun
from docfuse.methods.revision.sites import Site, Token, Variant, begins_sentence, replacing, respelt, tokens_of

NEIGHBOUR = "unmarked, source word "
"""Begins the name of each feature that stands for one word beside the source's pronoun."""
_FARTHEST = 12  # words between a pronoun's translation and the place where the source's word order would put it


def pronoun_sites(language: Language, source: str, draft: str) -> Iterator[Site]:
    source_tokens, tokens = tokens_of(source), tokens_of(draft)
    for pronoun in language.pronouns:
        wanted = [place for place, token in enumerate(source_tokens) if _is_source(pronoun, token)]
        found = [
            place
            for place, token in enumerate(tokens if wanted else [])
            if _is_form(pronoun, draft, token)
            and not _has_rival(language, pronoun, source_tokens, tokens, place)
            and not _matches(pronoun.unless_draft, draft[: token.start] + PRONOUN_MARK + draft[token.start :])
        ]
        for source_place, place in _aligned(wanted, found, len(tokens) / max(1, len(source_tokens))):
            marked = _marked(source, source_tokens[source_place])
            if _matches(pronoun.unless, marked):
                continue
            is_subject = begins_sentence(draft, tokens[place]) or _matches(pronoun.subject_if, marked)
            setting = _setting(source_tokens, source_place, place)
            if len(variants := _variants(language, pronoun, draft, tokens[place:], is_subject, setting)) > 1:
                yield Site("pronoun", variants, source_place, partial(genders_in, language, pronoun))


def _is_source(pronoun: Pronoun, token: Token) -> bool:
    """In capitals it is more likely an abbreviation, such as IT."""
    return token.lower in pronoun.source and not (len(token.text) > 1 and token.text.isupper())


def _is_form(pronoun: Pronoun, draft: str, token: Token) -> bool:
    """Capitalised inside a sentence, it is a polite form or part of a name."""
    word = token.lower
    is_listed = word in pronoun.stand_ins or any(word in case.values() for case in pronoun.forms.values())
    return is_listed and (token.text == word or begins_sentence(draft, token))


def _has_rival(
    language: Language, pronoun: Pronoun, source: Sequence[Token], tokens: Sequence[Token], place: int
) -> bool:
    """True if the word at this place may translate another source word, as *sie* may translate *they*."""
    token = tokens[place]
    rivals = {word for form in (token.lower, token.text) for word in language.also_translates.get(form, ())}
    count = sum(other.lower in rivals for other in source)
    if place == 0 and _is_source(pronoun, source[0]):  # both begin the sentence, so later words may serve the rivals
        return count > sum(other.lower == token.lower for other in tokens[1:])
    return count > 0


def _aligned(wanted: Sequence[int], found: Sequence[int], stretch: float) -> list[tuple[int, int]]:
    """Pairs of a source place and a target place: in order if there are equally many, or else the nearest first."""

    def distance(pair: tuple[int, int]) -> float:
        return abs(pair[0] * stretch - pair[1])

    if len(wanted) == len(found):
        pairs = list(zip(wanted, found, strict=True))
    else:
        pairs = []
        for pair in sorted(((one, other) for one in wanted for other in found), key=distance):
            if all(pair[0] != taken[0] and pair[1] != taken[1] for taken in pairs):
                pairs.append(pair)
    return [pair for pair in pairs if distance(pair) <= _FARTHEST]


def _marked(source: str, token: Token) -> str:
    """The source as patterns see it: in lower case, with the mark for the pronoun and plain, attached apostrophes."""
    before, after = (part.replace(PRONOUN_MARK, " ") for part in (source[: token.start], source[token.end :]))
    return re.sub(r" ?['’] ?(?=(?:s|t|d|ll|re|ve|m)\b)", "'", f"{before}{PRONOUN_MARK}{after}".lower())


def _matches(patterns: Sequence[str], marked: str) -> bool:
    return any(re.search(pattern, marked) for pattern in patterns)


def _setting(source: Sequence[Token], source_place: int, place: int) -> dict[str, float]:
    """Features that tell whether a pronoun refers to no noun: its neighbours in the source, and where it stands."""
    words = ["^", *(token.lower for token in source), "$", "$"]
    neighbours = {f"{NEIGHBOUR}{step:+} {words[source_place + 1 + step]}": 1.0 for step in (-1, 1, 2)}
    return {"unmarked": 1.0, "unmarked, first": float(place == 0), "unmarked, length": log(len(source)), **neighbours}


def _variants(
    language: Language,
    pronoun: Pronoun,
    draft: str,
    tokens: Sequence[Token],
    is_subject: bool,
    setting: Mapping[str, float],
) -> tuple[Variant, ...]:
    """The draft, then its first token in each other gender. An unmarked word gets the features of `setting`."""
    token, *after = tokens
    own = pronoun.stand_ins.get(token.lower, token.lower)
    cases = {name: case for name, case in pronoun.forms.items() if own in case.values()}
    if is_subject and pronoun.subject in cases:
        cases = {pronoun.subject: cases[pronoun.subject]}
    genders: dict[str, set[str]] = {own: set()}
    for case in cases.values():
        for gender, word in case.items():
            genders.setdefault(word, set()).add(gender)
    variants, links = [], tuple(language.agreement.links)
    for word, its_genders in genders.items():
        edits = [] if word == own else [respelt(draft, replacing(token, word), language.spelling)]
        if edits and pronoun.subject in cases:
            is_linked = token.gap == "-" and draft[: token.start - 1].lower().endswith(links)  # as in "est-il prêt"
            edits += following(language, after, min(its_genders), not is_linked, pronoun.plural)
        features = setting if word in pronoun.unmarked else {"unmarked": 0.0}
        variants.append(Variant(tuple(edits), word, frozenset(its_genders), features))
    return tuple(variants)
