"""Section 4: let the document LM, or a fused system, choose among er, sie and es in a finished translation."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import product
from typing import TYPE_CHECKING, Literal

from docfuse.methods.base import Method, as_translations
from docfuse.search.requests import Request, Translation, chunks
from docfuse.testsets.word_lists import Reranking, WordLists, words_of

if TYPE_CHECKING:
    from docfuse.methods.running import Translator

MOST_PRONOUNS = 4  # in a sentence; later ones stay as they are, which caps German's candidates at 81

_SENTENCE_START = re.compile(r"(?:^|[.!?:])\W*$")


class PronounReranking(Method):
    """The TM translates alone. The LM then chooses the pronouns, or with `scales` the fused system does."""

    kind: Literal["pronoun-reranking"] = "pronoun-reranking"

    needs, takes = {"tm", "lm"}, {"ilm", "scales"}
    drafts_first = takes_drafts = reads_word_lists = True

    def applies_to(self, languages: tuple[str, str], words: WordLists) -> bool:
        return words.rerank is not None

    def lm_scores_alone(self, has_scales: bool) -> bool:
        return not has_scales

    def translate(self, translator: Translator, requests: Iterable[Request]) -> Iterator[list[Translation]]:
        """Go through each document from left to right, so each choice reads the text as re-ranked so far."""
        from docfuse.search.forced import make_example, sentence_scores

        judge, lists = translator.loaded.judge, translator.loaded.words.rerank
        for chunk in chunks(requests):
            documents = translator.known_or_drafted(chunk)
            for position in range(max(map(len, documents))):
                open_choices = [
                    (request.source[position], document, options)
                    for request, document in zip(chunk, documents, strict=True)
                    if len(request.given) <= position < len(document)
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
            for request, document in zip(chunk, documents, strict=True):
                yield as_translations(document[request.context :])


def candidates(source: str, translation: str, lists: Reranking | None) -> list[str]:
    """The translation itself, then every other choice of its pronouns, if the source has a trigger such as 'it'."""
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
