"""A file as its own text with gaps for the translations, so that all but the translated text is written as it was."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Union

from docfuse.formats.plumbing import limits
from docfuse.formats.plumbing.markup import too_deep
from docfuse.formats.segments import Atom, Content, Inline, Parsed, Point, Segment, Span, plain_text
from docfuse.garbage import without_collection

Piece = Union[str, Callable[[], "Piece"], Sequence["Piece"]]  # noqa: UP007, since it refers to itself
"""A part of the output. A function, such as a gap, is called once the translations are known."""

_LAYOUT = re.compile(r"([ \x00-\x1f]{2,}|[\x00-\x1f])")


def joined(piece: Piece) -> str:
    found, pending = [], [piece]
    while pending:
        if isinstance(piece := pending.pop(), str):
            found.append(piece)
        elif callable(piece):
            pending.append(piece())
        else:
            pending.extend(reversed(piece))
    return "".join(found)


@dataclass(frozen=True)
class Start:
    """A tag that begins a span. `nested` pairs it with an `End` of the same name."""

    markup: Any
    name: object = None


@dataclass(frozen=True)
class End:
    markup: Any
    name: object = None


def flat(content: Content) -> list[str | Start | End | Atom | Point]:
    """The content from left to right, with each span as its start and its end, and with adjacent strings joined."""
    found: list[str | Start | End | Atom | Point] = []
    for inline in with_strings_joined(content):
        if isinstance(inline, Span):
            found += [Start(inline.markup), *flat(inline.content), End(inline.markup)]
        else:
            found.append(inline)
    return found


def with_strings_joined(content: Iterable[Inline]) -> list[Inline]:
    found: list[Inline] = []
    strings: list[str] = []
    for inline in (*content, None):
        if isinstance(inline, str):
            strings.append(inline)
            continue
        found += filter(None, ["".join(strings), inline])
        strings.clear()
    return found


def partners(items: Sequence[object]) -> dict[int, int]:
    """Map the index of each start to that of its end and back, for the tags that are well nested."""
    found: dict[int, int] = {}
    starts: list[int] = []
    names: list[object] = []
    for index, item in enumerate(items):
        if isinstance(item, Start):
            starts.append(index)
            names.append(item.name)
            del starts[: -limits.XML_DEPTH], names[: -limits.XML_DEPTH]
        elif isinstance(item, End) and item.name in names:
            depth = len(names) - 1 - names[::-1].index(item.name)
            found[index], found[starts[depth]] = starts[depth], index
            del starts[depth:], names[depth:]
    return found


def _span(start: Start, content: Content, end: End) -> Inline:
    return Span((start.markup, end.markup), content) if content else Point([start.markup, end.markup])


def nested(
    items: Sequence[Inline | Start | End], span: Callable[[Start, Content, End], Inline] = _span
) -> list[Inline]:
    """Make a span of each pair of tags. A tag without a partner becomes a point."""
    partner = partners(items)
    stack: list[list[Inline]] = [[]]
    starts: dict[int, Start] = {}
    for index, item in enumerate(items):
        if isinstance(item, Start) and index in partner:
            stack.append([])
            starts[partner[index]] = item
        elif isinstance(item, End) and index in starts:
            content = with_strings_joined(stack.pop())
            stack[-1].append(span(starts[index], content, item))
        else:
            stack[-1].append(Point(item.markup) if isinstance(item, Start | End) else item)
    return with_strings_joined(stack[0])


def written(content: Content, escape: Callable[[str], str]) -> list[Piece]:
    """Write content whose markup is pieces. A span has a pair of them."""
    pieces: list[Piece] = []
    for item in flat(content):
        if isinstance(item, Start | End):
            pieces.append(item.markup[isinstance(item, End)])
        else:
            pieces.append(escape(item) if isinstance(item, str) else item.markup)
    return pieces


def _levels(content: Content) -> Iterator[Content]:
    """Yield the content, then all that is in its spans, then all that is in theirs, and so on."""
    while content:
        yield content
        content = [inner for inline in content if isinstance(inline, Span) for inner in inline.content]


def has_words(content: Content) -> bool:
    """True if there is a letter outside the atoms."""
    return any(any(map(str.isalpha, x)) for level in _levels(content) for x in level if isinstance(x, str))


def laid_out(text: str, escape: Callable[[str], str]) -> list[Inline]:
    """Keep the line ends, indentation and columns of a program's message as points.

    A sentence goes on in the next line if that starts with a small letter and the line before is long enough to have
    been wrapped.
    """
    parts = _LAYOUT.split(text)
    content: list[Inline] = [parts[0]]
    for before, space, after in zip(parts[::2], parts[1::2], parts[2::2], strict=False):
        goes_on = space.count("\n") == 1 and after[:1].islower() and len(before.split()) > 3
        content += [Point(escape(space), is_space=goes_on, ends_sentence=not goes_on), after]
    return with_strings_joined(content)


def with_line_breaks(content: Sequence[Inline]) -> list[Inline]:
    """Settle each line break that is given as both a space and the end of a sentence.

    It ends the sentence, unless a comma before it or a small letter after it says otherwise.
    """
    found = list(content)
    for index, inline in enumerate(found):
        if isinstance(inline, Point) and inline.is_space and inline.ends_sentence:
            before, after = plain_text(found[max(index - 1, 0) : index]), plain_text(found[index + 1 : index + 2])
            goes_on = before.rstrip().endswith(",") or after.lstrip()[:1].islower()
            found[index] = Point(inline.markup, is_space=goes_on, ends_sentence=not goes_on)
    return found


class Gap:
    """The place of one segment's translation."""

    def __init__(self, segment: Segment, write: Callable[[Content], Piece], source: Piece | None) -> None:
        self.segment, self.translation = segment, segment.content
        self._write, self._source = write, source

    @property
    def is_changed(self) -> bool:
        return flat(self.translation) != flat(self.segment.content)

    def __call__(self) -> Piece:
        return self._write(self.translation) if self._source is None or self.is_changed else self._source


class Template:
    """Collects a file's gaps, in the order in which they are translated."""

    def __init__(self, name: object) -> None:
        self.gaps: list[Gap] = []
        self._name, self._starts_document = name, False

    def start_document(self) -> None:
        self._starts_document = bool(self.gaps)

    def gap(self, content: Content, line: int, write: Callable[[Content], Piece], source: Piece | None = None) -> Gap:
        """Add a segment. Its `source` is written if the translation is the same, or if it has no words to translate."""
        return self._add(Gap(Segment(content, line, self._starts_document), write, source))

    def context(self, content: Content, translation: Content, line: int) -> None:
        """Add a segment whose translation the file has already."""
        self._add(Gap(Segment(content, line, self._starts_document, translation), lambda _: "", None))

    def _add(self, gap: Gap) -> Gap:
        if sum(1 for _ in _levels(gap.segment.content)) > limits.XML_DEPTH + 1:
            raise too_deep(self._name, gap.segment.line)
        if has_words(gap.segment.content):
            self.gaps.append(gap)
            self._starts_document = False
        return gap

    def parsed(self, output: Piece | Callable[[], bytes]) -> Parsed:
        """`output` is the file's pieces, or a function that gives the bytes of a file that is no text."""

        def write(translations: Iterator[Content]) -> Iterator[bytes]:
            for gap, translation in zip(self.gaps, translations, strict=True):
                gap.translation = translation
            with without_collection():
                made = output() if callable(output) else output
                data = made if isinstance(made, bytes) else joined(made).encode(errors="replace")
            yield data

        return Parsed([gap.segment for gap in self.gaps], write)
