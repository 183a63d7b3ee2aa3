"""Section 4: let the document LM, or a fused system, choose among er, sie and es in a finished translation."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import product

from docfuse.search.documents import Request, Translator, chunks
from docfuse.search.forced import make_example, sentence_scores
from docfuse.search.system import System
from docfuse.testsets.word_lists import Reranking, load_word_lists, words_of

MOST_PRONOUNS = 4  # a sentence; later ones stay as they are, which caps German's candidates at 81

_SENTENCE_START = re.compile(r"(?:^|[.!?:])\W*$")


def candidates(source: str, translation: str, lists: Reranking | None = None) -> list[str]:
    """The translation itself, then every other choice of its pronouns, if the source has a trigger such as 'it'."""
    lists = lists or load_word_lists().rerank
    if not lists or set(words_of(source.lower())).isdisjoint(lists.triggers):
        return [translation]
    choices = {form: group for group in lists.choices for word in group for form in (word, word.capitalize())}
    found = [
        match
        for match in re.finditer(r"\w+", translation)
        if match[0] in choices
        and (match[0] not in lists.keep_inside or _SENTENCE_START.search(translation[: match.start()]))
    ][:MOST_PRONOUNS]
    texts = [translation]
    for choice in product(*(choices[match[0]] for match in found)):
        text = translation
        for match, pronoun in reversed(list(zip(found, choice, strict=True))):
            cased = pronoun.capitalize() if match[0][0].isupper() else pronoun
            text = text[: match.start()] + cased + text[match.end() :]
        texts.append(text)
    return list(dict.fromkeys(texts))


def rerank_pronouns(
    translator: Translator, judge: System, requests: Iterable[Request], lists: Reranking | None = None
) -> Iterator[list[str]]:
    """Translate, then go left to right: the context of each choice is the text as re-ranked so far."""
    for chunk in chunks(requests):
        documents = list(translator.translate(replace(request, context=0) for request in chunk))
        for position in range(max(map(len, documents))):
            open_choices = [
                (request.source[position], document, options)
                for request, document in zip(chunk, documents, strict=True)
                if position < len(document)
                and len(options := candidates(request.source[position], document[position], lists)) > 1
            ]
            examples = [
                make_example(judge.models, [source], [*document[:position], option])
                for source, document, options in open_choices
                for option in options
            ]
            scores = iter(sentence_scores(judge, examples))
            for _, document, options in open_choices:
                document[position] = max(options, key=lambda _: next(scores))  # a tie keeps the original
        yield from (document[request.context :] for request, document in zip(chunk, documents, strict=True))
