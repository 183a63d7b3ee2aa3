"""Mending the word order around a glossary's verb, which a search writes as one word and often just copies."""

import re

from docfuse.methods.revision.lexicon import lemma
from docfuse.methods.revision.sites import Edit, edited, replacing
from docfuse.methods.steering.clauses import Clauses
from docfuse.methods.steering.language import FORMAL, Language


def as_imperative(language: Language, verb: str, draft: str, text: str) -> str:
    """If the verb was copied to where the draft has an imperative, it gets that one's capital and pronoun."""
    subject = language.subject[FORMAL]
    if not (text.startswith(f"{verb} ") and draft[:1].isupper()):
        return text
    draft_has_it, text_has_it = (each.split()[1:2] == [subject] for each in (draft, text))
    lacks_subject = language.imperative_has_subject and draft_has_it and not text_has_it
    return verb.capitalize() + f" {subject}" * lacks_subject + text.removeprefix(verb)


def parted(language: Language, prefix: str, verb: str, text: str) -> str:
    """The text with a separable verb's prefix at the end of each main clause whose finite verb it is."""
    clauses, edits = Clauses(language, "", text), []
    for place, token in enumerate(clauses.tokens):
        rest = token.lower.removeprefix(prefix)
        is_form = rest != token.lower and lemma(language.lexicon, rest) == verb
        is_finite = not rest.startswith((f"{verb}d", f"ge{verb[0]}", f"zu{verb}"))  # anlegend, angelegt, anzulegen
        if is_form and is_finite and _is_main_verb(clauses, place, rest == verb):
            ending = re.compile(rf"[,;:.!?](?:\s|$)| (?:{'|'.join(language.conjunctions)}) |$")
            end = next(ending.finditer(text, token.end)).start()
            edits += [replacing(token, rest), Edit(end, end, f" {prefix}")]
    return edited(text, edits)


def _is_main_verb(clauses: Clauses, place: int, is_infinitive: bool) -> bool:
    """True for a verb before its formal subject, or for one between its subject and more words of a main clause.

    A word that looks like the infinitive needs a pronoun as its subject, since *Raum anlegen für Tom* is right.
    """
    language, words, own = clauses.language, clauses.words, clauses.conjunct(place)
    if place == own[-1]:
        return False
    if clauses.tokens[place + 1].text == (formal := language.subject[FORMAL]):
        return True
    if place == own.start or not clauses.is_plain(place):
        return False
    start = clauses.clause(place).start
    is_subordinate = start > clauses.sentence(place).start and words[start] in language.subordinators
    has_subject = not is_infinitive or words[place - 1] in (formal.lower(), *language.other_subjects)
    return has_subject and not is_subordinate and not any(map(language.is_auxiliary, words[start : own.stop]))
