"""Section 4: let the document LM choose among er, sie and es in a finished translation."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import product

from docfuse.search.documents import Request, Translator, chunks
from docfuse.search.forced import make_example, sentence_scores
from docfuse.search.system import System

PRONOUNS = ("er", "sie", "es")
MOST_PRONOUNS = 4  # a sentence; later ones stay as they are, which caps the candidates at 81

_TRIGGER = re.compile(r"\bit\b", re.IGNORECASE)
_PRONOUN = re.compile(r"\b(?:[Ee]r|[Ss]ie|[Ee]s)\b")
_SENTENCE_START = re.compile(r"(?:^|[.!?:])\W*$")


def candidates(source: str, translation: str) -> list[str]:
    """The translation itself, then every other choice of its pronouns, if the source has 'it'."""
    if not _TRIGGER.search(source):
        return [translation]
    found = [
        match
        for match in _PRONOUN.finditer(translation)
        if match[0] != "Sie" or _SENTENCE_START.search(translation[: match.start()])  # not the polite Sie
    ][:MOST_PRONOUNS]
    texts = [translation]
    for choice in product(PRONOUNS, repeat=len(found)):
        text = translation
        for match, pronoun in reversed(list(zip(found, choice, strict=True))):
            cased = pronoun.capitalize() if match[0][0].isupper() else pronoun
            text = text[: match.start()] + cased + text[match.end() :]
        texts.append(text)
    return list(dict.fromkeys(texts))


def rerank_pronouns(translator: Translator, lm: System, requests: Iterable[Request]) -> Iterator[list[str]]:
    """Translate, then go left to right: the context of each choice is the text as re-ranked so far."""
    for chunk in chunks(requests):
        documents = list(translator.translate(replace(request, context=0) for request in chunk))
        for position in range(max(map(len, documents))):
            open_choices = [
                (document, options)
                for request, document in zip(chunk, documents, strict=True)
                if position < len(document)
                and len(options := candidates(request.source[position], document[position])) > 1
            ]
            examples = [
                make_example(lm.models, [""], [*document[:position], option])
                for document, options in open_choices
                for option in options
            ]
            scores = iter(sentence_scores(lm, examples))
            for document, options in open_choices:
                document[position] = max(options, key=lambda _: next(scores))  # a tie keeps the original
        yield from (document[request.context :] for request, document in zip(chunk, documents, strict=True))
