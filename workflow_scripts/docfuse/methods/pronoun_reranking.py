"""Section 4: let the document LM, or a fused system, choose among er, sie and es in a finished translation."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import TYPE_CHECKING, Literal, NamedTuple

from docfuse.methods.base import Method, as_translations
from docfuse.search.chains import Chain, Guesser, Link, Question, in_rounds
from docfuse.search.requests import Request, Translation, chunks
from docfuse.testsets.word_lists import Reranking, WordLists, words_of

if TYPE_CHECKING:
    from docfuse.methods.running import Translator
    from docfuse.search.system import System

MOST_PRONOUNS = 4  # in a sentence; later ones stay as they are, which caps German's candidates at 81
_CHOICES = 64  # sentences whose candidates fill a few batches of forced scoring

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
        lists, judge = translator.loaded.words.rerank, translator.loaded.judge
        for chunk in chunks(requests):
            documents = translator.known_or_drafted(chunk)
            choices = [
                [
                    _Choice(place, source, options)
                    for place, (source, draft) in enumerate(zip(request.source, document, strict=True))
                    if place >= len(request.given) and len(options := candidates(source, draft, lists)) > 1
                ]
                for request, document in zip(chunk, documents, strict=True)
            ]
            _choose(judge, documents, choices, translator.guesses)
            for request, document in zip(chunk, documents, strict=True):
                yield as_translations(document[request.context :])


class _Choice(NamedTuple):
    """A sentence that has several candidates."""

    place: int
    source: str
    options: list[str]


_Lines = tuple[str, ...]


def _choose(judge: System, documents: list[list[str]], choices: list[list[_Choice]], guesses: bool) -> None:
    """Put the best candidates into the documents. The guess for a long one is that the drafts before a cut stay."""
    from docfuse.search.forced import make_example, sentence_scores

    size, guesser = max(map(judge.models.context, judge.models.kinds)), Guesser(0)

    def drafted(document: list[str], place: int) -> _Lines:
        return tuple(document[max(0, place - size) : place])

    def chain(document: list[str], own: list[_Choice]) -> Chain[_Lines, str]:
        first, weights = drafted(document, own[0].place), (len(choice.options) for choice in own)
        return Chain(weights, first, lambda position: drafted(document, own[position].place), guesser)

    def answer(questions: Sequence[Question[_Lines, str]]) -> Iterator[Link[_Lines, str]]:
        asked = [(each, chains[each.chain][1][each.position]) for each in questions]
        examples = [make_example(judge.models, [c.source], [*q.state, text]) for q, c in asked for text in c.options]
        scores = iter(sentence_scores(judge, examples))
        for question, choice in asked:
            best = max(choice.options, key=lambda _: next(scores))  # a tie keeps the original
            document, own = chains[question.chain]
            following = own[min(question.position + 1, len(own) - 1)].place
            lines = [*question.state, best, *document[choice.place + 1 : following]]
            yield Link(best, drafted(lines, len(lines)))

    chains = {chain(document, own): (document, own) for document, own in zip(documents, choices, strict=True) if own}
    in_rounds((first for each in chains for first in each.begin()), answer, guesser if guesses else None, _CHOICES)
    for each, (document, own) in chains.items():
        for choice, best in zip(own, each.answers, strict=True):
            document[choice.place] = best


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
