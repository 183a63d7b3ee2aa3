"""Working on a chain of dependent questions in several places at once, with the answers of going through it in order.

A sentence's translation depends on the window of translations before it. So a long document is cut into parts, and
each part begins from a guessed window. The work on a part runs on into the next one, now with a better window, until
that window equals one that was used there before: from then on the answers are the same, and are there already. An
answer counts only once it follows from the chain's true beginning, so a guess can cost time but never change a result.

Importing this needs no torch.
"""

import math
import re
from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from itertools import accumulate
from typing import Generic, TypeVar

State = TypeVar("State", bound=Hashable)
Answer = TypeVar("Answer")

_PATIENCE = 3  # each cut, and each agreement, pays for this many times the usual repeats
_PRIOR_CUTS = 2  # the first estimate of a cut's cost weighs as much as this many that were seen
_FIXED_SHARE, _LEAST_FIXED = 16, 2  # an empty search step takes about as long as a sixteenth of a full batch
_SHORTER = 0.93  # from one length of parts that is tried to the next
_GUESSED_PROGRESS = 0.75  # how much of a sentence is done when its answer still rests on a guess
_UNTOUCHED = re.compile(b"\0+")


@dataclass(frozen=True)
class Question(Generic[State, Answer]):
    chain: "Chain[State, Answer]"
    position: int
    state: State
    """All that the answer depends on, of what came before. It may be a guess."""


@dataclass(frozen=True)
class Link(Generic[State, Answer]):
    answer: Answer
    state: State
    """The state of the next position."""
    sentences: int = 0
    """How many sentences it adds to the progress. Every answer at one position adds the same number."""


class Guesser:
    """Decides where chains are cut, and learns from them how many questions a cut makes them ask again."""

    def __init__(self, window: int) -> None:
        """A guess is wrong for at least `window` positions, since it stays in the state for that long."""
        self.repeats, self.agreements = _PRIOR_CUTS * (window + 1), _PRIOR_CUTS

    @property
    def cost(self) -> float:
        """The repeats that a cut is expected to take. It grows without limit if guesses never agree."""
        return max(1, self.repeats / self.agreements)

    def guesses(self, chains: Iterable["Chain[State, Answer]"], free: int, size: int) -> list[Question[State, Answer]]:
        """Cut chains so that they end soonest, and return the new parts' first questions: at most `free` of them.

        `size` is the size of a full batch. Long parts leave steps nearly empty, but each cut costs repeats.
        """
        cost = self.cost
        stretches = [(chain, part) for chain in chains for part in chain.untouched()]
        if not stretches:
            return []
        weights = [chain.weight(part) for chain, part in stretches]
        repeated = cost * sum(weights) / sum(len(part) for _, part in stretches)
        length = _best_length(weights, repeated, free, max(size / _FIXED_SHARE, _LEAST_FIXED))
        return [
            question
            for (chain, part), weight in zip(stretches, weights, strict=True)
            for question in chain.cut(part, math.ceil(weight / length), _PATIENCE * cost)
        ]


def _best_length(weights: Sequence[int], repeated: float, free: int, fixed: float) -> float:
    """The greatest weight of a part that gives the least time.

    The longest part and its repeats decide the number of steps. Each step costs as much as `fixed` places in the batch,
    and each cut adds the weight `repeated`.
    """
    length: float = max(weights)
    best = (fixed * length, length)
    while (length := length * _SHORTER) > repeated:
        if (cuts := sum(math.ceil(weight / length) - 1 for weight in weights if weight > length)) > free:
            break
        best = min(best, (fixed * (length + repeated) + cuts * repeated, length))
    return best[1]


class Chain(Generic[State, Answer]):
    """Says which questions to ask, and collects their answers. Unless it is cut, it asks them in order."""

    def __init__(
        self,
        weights: Iterable[int],
        state: State,
        guess: Callable[[int], State],
        guesser: Guesser,
        progress: Callable[[int], object] | None = None,
    ) -> None:
        """`weights` is the work at each position, above 0, and `state` is that of the first.

        `guess` gives a state for any position.
        """
        self.answers: list[Answer] = []
        """The answers that are certain, from the first position on."""
        self._states = [state]  # the true state of each of those positions, and of the next
        self._ends = [0, *accumulate(weights)]
        self._guess, self._guesser, self._progress = guess, guesser, progress
        self._touched = bytearray(len(self._ends) - 1)
        # For each position that is not yet certain, the states that it was asked with. None is an answer to come.
        self._links: dict[int, dict[State, Link[State, Answer] | None]] = {}
        self._credit = 0.0  # how many more repeats may rest on a guess
        self._gave_up = False
        self._certain = self._answered = self._reported = 0  # sentences

    @property
    def is_done(self) -> bool:
        return len(self.answers) == len(self._touched)

    def weight(self, positions: range) -> int:
        return self._ends[positions.stop] - self._ends[positions.start]

    def remaining(self, position: int) -> int:
        """The work from a position to the end."""
        return self._ends[-1] - self._ends[position]

    def begin(self) -> list[Question[State, Answer]]:
        """Ask the first uncertain position with its true state, unless that has been asked."""
        position = len(self.answers)
        if self.is_done or self._states[-1] in self._links.get(position, ()):
            return []
        return [self._ask(position, self._states[-1])]

    def answered(self, question: Question[State, Answer], link: Link[State, Answer]) -> list[Question[State, Answer]]:
        """Take an answer, and return the questions that it makes worth asking."""
        position, first = question.position, len(self.answers)
        if position < first:
            return []
        links = self._links[position]
        self._answered += 0 if any(links.values()) else link.sentences
        links[question.state] = link
        following = []
        if link.state in self._links.get(position + 1, ()):
            self._guesser.agreements += 1
            self._credit += _PATIENCE * self._guesser.cost
        elif position > first and self._may_go_on(position + 1):
            following.append(self._ask(position + 1, link.state))
        self._confirm()
        return [*self.begin(), *following]

    def _may_go_on(self, position: int) -> bool:
        """Whether work that rests on a guess goes on to a position. If guesses do not agree, it ends for good."""
        if position == len(self._touched) or self._gave_up:
            return False
        self._credit -= self._touched[position]
        self._gave_up = self._credit < 0
        return not self._gave_up

    def _ask(self, position: int, state: State) -> Question[State, Answer]:
        self._guesser.repeats += self._touched[position]
        self._touched[position] = 1
        self._links.setdefault(position, {})[state] = None
        return Question(self, position, state)

    def _confirm(self) -> None:
        """Take over the answers that follow from the true state."""
        while link := self._links.get(len(self.answers), {}).get(self._states[-1]):
            del self._links[len(self.answers)]
            self.answers.append(link.answer)
            self._states.append(link.state)
            self._certain += link.sentences
        done = self._certain + int(_GUESSED_PROGRESS * (self._answered - self._certain))
        if self._progress and done > self._reported:
            more, self._reported = done - self._reported, done
            self._progress(more)

    def untouched(self) -> Iterator[range]:
        """The stretches in which nothing has been asked yet, if cutting them can still help."""
        found = () if self._gave_up else _UNTOUCHED.finditer(self._touched, len(self.answers))
        return (range(*match.span()) for match in found)

    def cut(self, stretch: range, parts: int, credit: float) -> list[Question[State, Answer]]:
        """Cut an untouched stretch into parts of equal weight, and begin each later part with a guess."""
        start, weight = self._ends[stretch.start], self.weight(stretch)
        places = sorted({bisect_left(self._ends, start + weight * part / parts) for part in range(1, parts)})
        questions = [self._ask(place, self._guess(place)) for place in places if place in stretch]
        self._credit += credit * len(questions)
        return questions

    def go_back(self, position: int) -> list[Question[State, Answer]]:
        """Take back a finished chain's answers from a position on, and ask that position again."""
        del self.answers[position:], self._states[position + 1 :]
        # The progress has been told already, and these repeats say nothing about the cost of a cut.
        self._links, self._progress, self._guesser = {}, None, copy(self._guesser)
        return self.begin()

    def correct(self, wrong: Sequence[int]) -> list[Question[State, Answer]]:
        """Ask some positions of a finished chain again, given in order. The other answers stay if their states do."""
        states, later = self._states[:], range(wrong[0] + 1, len(self.answers))
        kept = {position: Link(self.answers[position], states[position + 1]) for position in later}
        first = self.go_back(wrong[0])
        self._links |= {position: {states[position]: link} for position, link in kept.items()}
        self._credit, self._gave_up = _PATIENCE * self._guesser.cost * len(wrong), False
        return [*first, *(self._ask(position, states[position]) for position in wrong[1:])]


def in_rounds(
    first: Iterable[Question[State, Answer]],
    answer: Callable[[Sequence[Question[State, Answer]]], Iterable[Link[State, Answer]]],
    guesser: Guesser | None,
    size: int,
) -> None:
    """Finish the chains of the `first` questions, a batch of questions at a time. Guesses fill a batch up to `size`."""
    questions = list(first)
    while questions:
        if guesser and len(questions) < size:
            questions += guesser.guesses(dict.fromkeys(each.chain for each in questions), size - len(questions), size)
        links = zip(questions, list(answer(questions)), strict=True)
        following = [each for question, link in links for each in question.chain.answered(question, link)]
        questions = [each for each in following if each.position >= len(each.chain.answers)]
