"""Puts a sentence's marks into its translation: spans by alignment, atoms at their stand-ins, points by proportion."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from docfuse.corpus.orthography import is_unspaced
from docfuse.translation.alignment import WORD
from docfuse.translation.checks import in_order
from docfuse.translation.cutting import Extent
from docfuse.translation.marked import CLOSE, OPEN, POINT, SPACE
from docfuse.translation.masking import Masked, StandIn

Layout = list[str | int]
"""A translated sentence: text, and marks by their place in the source sentence."""

_CERTAIN = 20.0  # outweighs the score of any word
_PAUSE = 0.25  # of the sentence: how far a point moves to follow punctuation, as it does in the source


@dataclass
class _Node:
    """A span within one sentence. One that begins or ends in another sentence lacks that end."""

    opens: int | None
    closes: int | None
    extent: Extent = (0, 0)
    children: list["_Node"] = field(default_factory=list)


def _forest(masked: Masked) -> list[_Node]:
    text, stack = masked.sentence.text, [_Node(None, None)]
    for place, offset in masked.offsets.items():
        if text[place] == OPEN:
            stack[-1].children.append(node := _Node(place, None, (offset, len(masked.text))))
            stack.append(node)
        elif text[place] == CLOSE and len(stack) > 1:
            node = stack.pop()
            node.closes, node.extent = place, (node.extent[0], offset)
        elif text[place] == CLOSE:
            stack[0].children = [_Node(None, place, (0, offset), stack[0].children)]
    return stack[0].children


def _descendants(nodes: Sequence[_Node]) -> Iterator[_Node]:
    for node in nodes:
        yield node
        yield from _descendants(node.children)


def to_align(masked: Masked, translation: str) -> list[Extent]:
    """The stretches of the source whose words must be found in the translation."""
    extents = [*(node.extent for node in _descendants(_forest(masked))), *masked.capitals]
    partial = [(a, b) for a, b in extents if masked.text[:a].strip() or masked.text[b:].strip()]
    return [] if translation == masked.text else list(dict.fromkeys(partial))


class Placing:
    """`translation` holds each stand-in once. `scores` has each word's affinity to each stretch of `to_align`."""

    def __init__(self, masked: Masked, translation: str, scores: Mapping[Extent, list[float]]) -> None:
        self._masked, self._text, self._scores = masked, translation, scores
        self._words = [word.span() for word in WORD.finditer(translation)]
        self._found = self._stand_ins()
        self.has_empty_span = False

    def layout(self) -> Layout:
        if self._text == self._masked.text:
            return self._unchanged()
        tags = list(self._tags(_forest(self._masked), 0, len(self._words)))
        points, dropped = self._points()
        marks = _merged(tags, points)
        inserted: dict[int, list[str | int]] = {}
        for offset, place in marks:
            inserted.setdefault(offset, []).append(place)
        for (start, end), each in self._found:
            inserted.setdefault(start, []).append(each.number if each.place is None else each.place)
            dropped |= {*range(start, end), *self._glue(start, end, each)}
        capitals = {n for extent in self._masked.capitals for n in range(*self._in_capitals(extent))}
        layout: Layout = []
        for offset, character in enumerate([*self._text, ""]):
            layout += inserted.get(offset, ())
            if offset not in dropped:
                _append(layout, character.upper() if offset in capitals else character)
        return layout

    def _unchanged(self) -> Layout:
        sentence = self._masked.sentence
        places = iter(sentence.marks)
        return [text if mark is None else next(places) for text, mark in sentence.pieces(0, len(sentence.text))]

    def _stand_ins(self) -> list[tuple[Extent, StandIn]]:
        """Where each stand-in lies. Placeholders that must keep their order are dealt out in that order."""
        extents = {each: found.span() for each in self._masked.stand_ins if (found := each.pattern.search(self._text))}
        ordered = in_order(self._masked)
        extents |= dict(zip(ordered, sorted(extents[each] for each in ordered), strict=True))
        return [(extent, each) for each, extent in extents.items()]

    def _glue(self, start: int, end: int, stand_in: StandIn) -> Iterator[int]:
        """The spaces beside a stand-in that only the model was given."""
        if stand_in.glued[0] and re.fullmatch(r"\w ", self._text[max(start - 2, 0) : start]):
            yield start - 1
        if stand_in.glued[1] and re.fullmatch(r" \w", self._text[end : end + 2]):
            yield end

    def _affinity(self, extent: Extent, places: tuple[int | None, int | None] = (None, None)) -> list[float]:
        """Each word's score for a stretch. An atom is certain to be inside a span or outside, as in the source."""
        scores = list(self._scores.get(extent) or [_CERTAIN] * len(self._words))
        if number := self._ordinal(extent):
            return [_CERTAIN if re.match(rf"{number}(?!\d)", self._text[a:b]) else -_CERTAIN for a, b in self._words]
        source = self._masked.text[slice(*extent)]
        for place, (start, end) in enumerate(self._words):
            if not (word := self._text[start:end])[0].isalnum() and word not in source and extent in self._scores:
                scores[place] = min(scores[place], 0) - 0.01
        first, last = places
        for (start, _), each in self._found:
            if each.place is not None and places != (None, None):
                is_inside = (first is None or first < each.place) and (last is None or each.place < last)
                scores[bisect_left(self._words, (start + 1,)) - 1] = _CERTAIN if is_inside else -_CERTAIN
        return scores

    def _ordinal(self, extent: Extent) -> str:
        """If the stretch is the ending of a number, as in `1<sup>st</sup>`, that number."""
        source, (start, end) = self._masked.text, extent
        number = re.search(r"\d+\Z", source[:start]) if re.fullmatch(r"[^\W\d]{1,4}", source[start:end]) else None
        return number[0] if number else ""

    def _in_capitals(self, extent: Extent) -> Extent:
        if not self._words:
            return 0, 0
        scores = self._affinity(extent)
        first, last = _grown(scores, max(range(len(scores)), key=scores.__getitem__), 0, len(scores))
        return self._words[first][0], self._words[last - 1][1]

    def _tags(self, nodes: Sequence[_Node], low: int, high: int) -> Iterator[tuple[int, int]]:
        """Yield the offset and the place of each tag of these sibling spans, which share the words `low` to `high`."""
        scores = [self._affinity(node.extent, (node.opens, node.closes)) for node in nodes]
        anchors = _anchors(nodes, scores, low, high)
        if missing := [node for number, node in enumerate(nodes) if number not in anchors]:
            self.has_empty_span |= any(None not in (node.opens, node.closes) for node in missing)
        order = sorted(anchors, key=anchors.__getitem__)
        ranges = _shared([scores[number] for number in order], [anchors[number] for number in order], low, high)
        placed = [(nodes[number], *extent) for number, extent in zip(order, ranges, strict=True)]
        placed += [(node, low, low) if node.opens is None else (node, high, high) for node in missing]
        for node, first, last in sorted(placed, key=lambda p: (p[0].opens is not None, p[0].closes is None, p[1:])):
            first, last = low if node.opens is None else first, high if node.closes is None else last
            start, end = self._offsets(first, last, is_leading=node.opens is None)
            if self._text.startswith(number := self._ordinal(node.extent), start, end):
                start += len(number)
            yield from [] if node.opens is None else [(start, node.opens)]
            yield from ((min(max(at, start), end), place) for at, place in self._tags(node.children, first, last))
            yield from [] if node.closes is None else [(end, node.closes)]

    def _offsets(self, first: int, last: int, is_leading: bool) -> Extent:
        if first < last:
            return self._words[first][0], self._words[last - 1][1]
        offset = self._words[last - 1][1] if last and not is_leading else 0
        return offset, offset

    def _points(self) -> tuple[list[tuple[int, int]], set[int]]:
        """The offset and the place of each point, and the offsets of the spaces that they replace."""
        source, kinds, text = self._masked.text, self._masked.sentence.text, self._text
        places = [place for place in self._masked.offsets if kinds[place] in (POINT, SPACE)]
        gaps = [n for n in range(1, len(text)) if text[n] == " " or (is_unspaced(text[n]) and text[n].isalnum())]
        spaces_left, least, points, dropped = sum(kinds[place] == SPACE for place in places), 0, [], set()
        for place in places:
            offset, is_space = self._masked.offsets[place], kinds[place] == SPACE
            spaces_left -= is_space
            free = gaps[least : max(len(gaps) - spaces_left, least + 1)]
            if not is_space and not source[:offset].strip():
                points.append((0, place))
            elif not free or (not is_space and not any(map(str.isalnum, source[offset:]))):
                points.append((len(text), place))
                least = len(gaps)
            else:
                gap = _nearest(free, text, offset / len(source), not source[:offset].rstrip()[-1:].isalnum())
                least = gaps.index(gap) + is_space
                points.append((gap, place))
                dropped |= {gap} if is_space and text[gap] == " " else set()
        return points, dropped


def _nearest(gaps: Sequence[int], text: str, share: float, follows_punctuation: bool) -> int:
    return min(
        gaps, key=lambda n: abs(n / len(text) - share) - _PAUSE * follows_punctuation * (not text[n - 1].isalnum())
    )


def _anchors(nodes: Sequence[_Node], scores: Sequence[Sequence[float]], low: int, high: int) -> dict[int, int]:
    """Give each span its likeliest word, as long as there are words. A span that goes on has the word at that end."""
    anchors: dict[int, int] = {}
    for number, node in enumerate(nodes):
        word = low if node.opens is None else high - 1 if node.closes is None else None
        if word is not None and low < high and word not in anchors.values():
            anchors[number] = word
    free = [number for number, node in enumerate(nodes) if None not in (node.opens, node.closes)]
    offers = []
    for number in free:
        best = max(range(low, high), key=lambda word: sum(_best_run(scores[number], word, low, high)), default=low)
        first, last = _grown(scores[number], best, low, high) if low < high else (low, low)
        offers += [(first <= word < last, scores[number][word], -word, number) for word in range(low, high)]
    taken = set(anchors.values())
    for *_, word, number in sorted(offers, reverse=True):
        if number not in anchors and -word not in taken:
            anchors[number] = -word
            taken.add(-word)
    return anchors


def _best_run(scores: Sequence[float], word: int, low: int, high: int) -> Sequence[float]:
    return scores[slice(*_grown(scores, word, low, high))]


def _grown(scores: Sequence[float], word: int, low: int, high: int) -> Extent:
    """The run of words around `word`, between `low` and `high`, whose scores have the greatest sum."""
    return word - _reach(scores[low:word][::-1]), word + 1 + _reach(scores[word + 1 : high])


def _reach(scores: Sequence[float]) -> int:
    best, reach, total = 0.0, 0, 0.0
    for size, score in enumerate(scores, 1):
        if (total := total + score) > best:
            best, reach = total, size
    return reach


def _shared(scores: Sequence[Sequence[float]], anchors: Sequence[int], low: int, high: int) -> list[Extent]:
    """Grow each span around its word. Two neighbours divide the words between them where they gain most together."""
    bounds = [low]
    for number, (left, right) in enumerate(pairwise(anchors)):

        def gain(cut: int, number: int = number, left: int = left, right: int = right) -> float:
            one, other = (
                _best_run(scores[number], left, left, cut),
                _best_run(scores[number + 1], right, cut, right + 1),
            )
            return sum(one) + sum(other)

        bounds.append(max(range(left + 1, right + 1), key=gain))
    return [_grown(*each) for each in zip(scores, anchors, bounds, [*bounds[1:], high], strict=False)]


def _merged(tags: list[tuple[int, int]], points: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Interleave two lists by offset, and at one offset as in the source. Each list keeps its own order."""
    merged, waiting = [], points[::-1]
    for tag in tags:
        while waiting and waiting[-1] < tag:
            merged.append(waiting.pop())
        merged.append(tag)
    return [*merged, *waiting[::-1]]


def _append(layout: Layout, text: str) -> None:
    if layout and isinstance(layout[-1], str):
        layout[-1] += text
    elif text:
        layout.append(text)
