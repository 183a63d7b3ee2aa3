"""Finding the verbs that agree with a subject pronoun, by word order."""

import re
from collections.abc import Iterator

from docfuse.methods.steering.forms import Conversion
from docfuse.methods.steering.language import INFORMAL, PLURAL

UNLIKELY = 8.0
"""The nats by which the TM must prefer a reading that the word order speaks against."""


def finite_verb(change: Conversion, place: int) -> tuple[int | None, float | None]:
    """The verb of a subject, and the cost of reading the pronoun as an object instead, if that is possible."""
    text, language = change.text, change.language
    own = text.conjunct(place)
    has_rival = not set(text.words[own.start : place + 2]).isdisjoint(language.other_subjects)
    has_rival |= text.words[place] in text.words[own.start : place] and bool(language.subordinators)
    cost = -UNLIKELY if has_rival else UNLIKELY
    if place - 1 in own and change.verb(place - 1) and _may_invert(change, place):
        is_sure = text.opens(place - 1) or (place + 1 in own and language.is_auxiliary(text.words[place - 1]))
        return place - 1, None if is_sure and not has_rival else cost
    following = next((n for n in range(place + 1, own.stop) if text.words[n] not in language.clitics), None)
    if not language.subordinators:
        is_object = place - 1 in own and text.words[place - 1] in language.clitics
        return following if following and not is_object and change.verb(following) else None, None
    if text.opens(place) and following and change.verb(following):
        return following, None
    return _later_verb(change, place, following, cost)


def _later_verb(change: Conversion, place: int, following: int | None, cost: float) -> tuple[int | None, float | None]:
    """The same for a subject that begins no main clause."""
    text, language = change.text, change.language
    before = text.words[text.conjunct(place).start : place]
    is_sure = bool(before) and before[-1] in language.subordinators
    if change.old == PLURAL and not is_sure:  # the word is more often a possessive or an object
        return None, None
    if (last := _last_verb(change, place, is_sure or change.old == INFORMAL)) is not None:
        return last, None if is_sure else -UNLIKELY if any(map(language.is_auxiliary, before)) else cost / 2
    return following if following and change.verb(following) else None, 0.0


def _may_invert(change: Conversion, place: int) -> bool:
    """Where a hyphen joins verb and pronoun, the pronoun is an imperative's object unless this is a question."""
    if change.language.imperative_has_subject:
        return True
    is_finite = change.text.is_question(place) or not change.verb(place - 1, imperative=True)
    return change.text.tokens[place].gap == "-" and (is_finite or change.old == INFORMAL)


def _last_verb(change: Conversion, place: int, is_subject: bool) -> int | None:
    """The verb that ends a subordinate clause. If none does, other clauses may interrupt it."""
    text = change.text
    own, clause = text.conjunct(place), text.clause(place)
    places = [own.stop - 1, clause.stop - 1]
    if is_subject:
        later = dict.fromkeys(map(text.clause, range(clause.stop, text.sentence(place).stop)))
        has_own = {*change.language.subordinators, *change.language.other_subjects, *change.language.subject}
        places += [n for n in clause if change.old == INFORMAL or change.language.is_auxiliary(text.words[n])]
        places += [each[-1] for each in later if text.words[each.start] not in has_own][:2]
    return next((n for n in places if n > place and change.verb(n) and not is_infinitive(change, n)), None)


def is_infinitive(change: Conversion, place: int) -> bool:
    pattern = change.language.infinitive_clause
    return bool(pattern and re.search(pattern, " ".join(change.text.words[max(0, place - 1) : place + 1])))


def coordinated(change: Conversion, verb: int, subject: int) -> Iterator[int]:
    """The verbs of the later conjuncts that share the subject. After an auxiliary, most are infinitives."""
    text, language = change.text, change.language
    is_last, clause = verb > subject and not text.opens(subject) and bool(language.subordinators), text.clause(verb)
    conjuncts = [text.conjunct(n + 1) for n in clause[:-1] if n > verb and text.words[n] in language.conjunctions]
    for conjunct in conjuncts:
        words = set(text.words[conjunct.start : conjunct.stop])
        if not words.isdisjoint([*language.other_subjects, language.subject[change.old].lower()]):
            return
        other = conjunct[-1 if is_last else 0]
        if language.is_auxiliary(text.words[other]) or is_last or not language.is_auxiliary(text.words[verb]):
            yield from [other] if change.verb(other) and not is_infinitive(change, other) else []
