"""Turns the cues of SRT and WebVTT into segments and back.

A cue is cut into speeches, one for each speaker. What stands around a speech's words, such as a dash, a name or italics
for the whole line, stays in its place. A sentence that goes on in the next cue is one segment, with a point at the gap.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import pairwise, takewhile

from docfuse.corpus.orthography import orthography
from docfuse.formats.plumbing.declarations import language_of
from docfuse.formats.plumbing.template import End, Piece, Start, Template, flat, has_words, nested, partners
from docfuse.formats.segments import Atom, Content, Inline, Input, Parsed, Point, plain_text

LONGEST_PAUSE = 1.5  # seconds, within a sentence; twice as long if dots on both sides say that it goes on
MOST_CUES = 4  # in one segment

_NAME = r"[^\W\d_][\w.'’#-]{0,20}(?: [\w.'’#-]{1,20}){0,2}"
_LABEL = re.compile(rf"\s*({_NAME})(?: ?[(\[][^()\[\]]{{1,30}}[)\]])?:(?=\s|$|[<{{])\s*")
_DASH = re.compile(r"\s*(?:[-–—‐]+(?!\d)|>>+|(?:&gt;){2,})\s*")
_SOUND = r"\[[^][<{]{1,200}\]|(?<![\w,] )(?<!\w)\([^()<{]{1,200}\)"
_ENDED = re.compile(r"""[.!?…。！？؟।♪♫:;–—-]["'”’»«)\]]*$""")
_DOTS = ("...", "…")


@dataclass(frozen=True)
class Dialect:
    """The markup of a subtitle format. The first four fields are patterns without capturing groups."""

    start: str
    end: str
    code: str
    """A mark without a partner, such as a position or a time."""
    line_break: str
    unescape: Callable[[str], str]
    escape: Callable[[str], str]


@dataclass(frozen=True)
class Shown:
    """A cue's text, with its start and end in seconds."""

    before: str
    """All that the file has between the previous cue's text and this one's."""
    text: str
    span: tuple[float, float]
    line: int


@dataclass(frozen=True)
class _Speaker(Point):
    """A dash, a name or a musical note. A line that starts with one is a new speech."""


@dataclass(frozen=True)
class _Joint:
    """What is written at a line break or between two cues."""

    piece: Piece
    closes_spans: bool = False
    is_cue: bool = False


_Token = str | Start | End | Atom | Point


@dataclass
class _Speech:
    lead: list[_Token]
    body: list[_Token]
    tail: list[_Token]
    cue: Shown
    before: list[Piece] = field(default_factory=list)

    @property
    def text(self) -> str:
        return plain_text([token for token in self.body if not isinstance(token, Start | End)]).strip()

    @property
    def style(self) -> list[Start]:
        return [token for token in self.lead if isinstance(token, Start)]


def _is_break(token: _Token) -> bool:
    return isinstance(token, Point) and token.is_space


def _is_voice(token: _Token) -> bool:
    return isinstance(token, Start) and token.name == "v"


def _is_text(token: _Token) -> bool:
    return isinstance(token, str) and not token.isspace()


def _peeled(tokens: list[_Token], cue: Shown) -> _Speech:
    """Take off what stands before and after the words, except for tags whose partners are among the words."""
    places = [index for index, token in enumerate(tokens) if _is_text(token)]
    if not places:
        return _Speech(tokens, [], [], cue)
    first, last, partner = places[0], places[-1], partners(tokens)
    speakers = [index for index, token in enumerate(tokens) if isinstance(token, _Speaker) or _is_voice(token)]
    earliest = max((index + 1 for index in speakers if index < first), default=0)
    start = next((n for n in range(earliest, first) if first < partner.get(n, -1) < last), first)
    end = next((n for n in range(len(tokens) - 1, last, -1) if start <= partner.get(n, -1) < last), last)
    return _Speech(tokens[:start], tokens[start : end + 1], tokens[end + 1 :], cue)


@cache
def _function_words(language: str) -> frozenset[str]:
    from stop_words import safe_get_stop_words

    return frozenset(safe_get_stop_words(language))


class _Film:
    def __init__(self, cues: Sequence[Shown], dialect: Dialect, source: Input) -> None:
        self.template, self._dialect, self._language = Template(source.file), dialect, language_of(source.languages[0])
        self._marks = re.compile(
            rf"(?P<start>{dialect.start})|(?P<end>{dialect.end})|(?P<code>{dialect.code})|(?P<note>[♪♫]+)|"
            rf"(?P<break>{dialect.line_break}|(?<=[.?!]) (?=- ))|(?P<sound>{_SOUND})|\Z"
        )
        # A label in small letters, such as "Mary:", is a name only if it recurs or shares its cue with another.
        labels = [[found[1] for found in map(_LABEL.match, cue.text.split("\n")) if found] for cue in cues]
        counts = Counter(name for names in labels for name in names for _ in names[:2])
        self._names = {name for name, count in counts.items() if count > 1 and name.istitle()}

    def _speakers(self, text: str, position: int) -> tuple[list[_Token], int]:
        found: list[_Token] = []
        for pattern in (_DASH, _LABEL):
            match = pattern.match(text, position)
            if match and (pattern is _DASH or match[1].isupper() or match[1] in self._names):
                found.append(_Speaker(match[0]))
                position = match.end()
        return found, position

    def _mark(self, found: re.Match[str], cue: Shown) -> _Token:
        raw, kind = found[0], found.lastgroup
        if kind in ("start", "end"):
            name = re.split(r"\W", raw.rpartition("<")[2].lstrip("/").lower(), maxsplit=1)[0]
            return Start(raw, name) if kind == "start" else End(raw, name)
        if kind == "sound":
            return Atom([raw[0], self.pieces([Shown("", raw[1:-1], cue.span, cue.line)]), raw[-1]])
        if kind == "break":
            return Point(_Joint(raw), is_space=True)
        return _Speaker(raw) if kind == "note" else Point(raw)

    def _lines(self, cue: Shown) -> Iterator[list[_Token]]:
        """Yield the tokens of each line. All lines but the first begin with their line break."""
        line: list[_Token] = []
        position, has_text = 0, False
        while position < len(cue.text):
            if not has_text:
                speakers, position = self._speakers(cue.text, position)
                line += speakers
            found = self._marks.search(cue.text, position)
            assert found
            text, position = self._dialect.unescape(cue.text[position : found.start()]), found.end()
            line += filter(None, re.split(r"(\A\s+|(?<!\s)\s+\Z)", text))
            has_text = has_text or bool(text.strip())
            if found.lastgroup == "break":
                yield line
                line, has_text = [], False
            if found.lastgroup:
                line.append(self._mark(found, cue))
        yield line

    def _speeches(self, cue: Shown) -> Iterator[_Speech]:
        lines = [_peeled(line, cue) for line in self._lines(cue)]
        group = lines[:1]
        for above, line in pairwise(lines):
            is_new = any(isinstance(token, _Speaker) or _is_voice(token) for token in (*above.tail, *line.lead))
            if is_new or not (above.body and line.body):
                yield self._speech(group)
                group = []
            group.append(line)
        yield self._speech(group)

    def _speech(self, lines: list[_Speech]) -> _Speech:
        """Join a speaker's lines. Tags that each line has around it are kept at the line breaks."""
        first, last = lines[0], lines[-1]
        between = [token for above, line in pairwise(lines) for token in (*above.tail, *line.lead)]
        has_marks = any(isinstance(token, Atom | Point) and not _is_break(token) for token in between)
        if has_marks or not first.style or any(line.style != first.style for line in lines):
            return _peeled([token for line in lines for token in (*line.lead, *line.body, *line.tail)], first.cue)
        body = list(first.body)
        for above, line in pairwise(lines):
            body += [Point(_Joint(self._raw([*above.tail, *line.lead]), True), is_space=True), *line.body]
        return _Speech(first.lead, body, last.tail, first.cue)

    def _raw(self, tokens: Sequence[_Token]) -> list[Piece]:
        marks = [self._dialect.escape(token) if isinstance(token, str) else token.markup for token in tokens]
        return [mark.piece if isinstance(mark, _Joint) else mark for mark in marks]

    def _goes_on(self, one: _Speech, other: _Speech) -> bool:
        """True if the sentence at the end of one cue plainly goes on in the next."""
        left, right, pause = one.text, other.text, other.cue.span[0] - one.cue.span[1]
        has_dots = left.endswith(_DOTS) and right.startswith(_DOTS)
        if not (has_words([left]) and has_words([right])) or one.cue is other.cue or one.style != other.style:
            return False
        if any(isinstance(token, _Speaker) for token in (*one.tail, *other.lead)):
            return False
        if not -0.5 <= pause <= LONGEST_PAUSE * (1 + has_dots) or not (_may_move(one) and _may_move(other)):
            return False
        if has_dots or left.endswith(_DOTS):
            return has_dots or right[0].islower()
        if _ENDED.search(left[-10:]):  # but not at "Mrs."
            return left.endswith(".") and left.split()[-1][:-1] in orthography(self._language).leading
        if left.endswith(",") or not right.lstrip("\"'“„«¿¡")[:1].isupper():
            return True
        # Before a capital, it takes an open end such as "went to", and then no word that usually starts a sentence.
        common, word = _function_words(self._language), re.split(r"\W", right, maxsplit=1)[0]
        return left.split()[-1].lower() in common and (word.isupper() or word.lower() not in common)

    def _sentence(self, speeches: list[_Speech]) -> Piece:
        for one, other in pairwise(speeches):  # the dots at a gap are no part of the sentence
            for speech, place, edge in ((one, -1, r"\s?(?:\.{3}|…)\Z"), (other, 0, r"\A(?:\.{3}|…)\s?")):
                if isinstance(text := speech.body[place], str) and (dots := re.search(edge, text)):
                    speech.body[place] = text[: dots.start()] + text[dots.end() :]
                    one.tail.insert(0, dots[0]) if place else other.lead.append(dots[0])
        first, tokens = speeches[0], list(speeches[0].body)
        for one, other in pairwise(speeches):
            joint = _Joint([self._raw(one.tail), other.before, self._raw(other.lead)], True, True)
            tokens += [Point(joint, is_space=True), *other.body]
        source = self._raw(tokens)
        write = partial(_write, source=source, escape=self._dialect.escape)
        gap = self.template.gap(nested(_tight(tokens)), first.cue.line, write, source)
        return [first.before, self._raw(first.lead), gap, self._raw(speeches[-1].tail)]

    def pieces(self, cues: Sequence[Shown]) -> list[Piece]:
        sentences: list[list[_Speech]] = []
        for cue in cues:
            speeches = list(self._speeches(cue))
            speeches[0].before.append(cue.before)
            for speech in speeches:
                if sentences and len(sentences[-1]) < MOST_CUES and self._goes_on(sentences[-1][-1], speech):
                    sentences[-1].append(speech)
                else:
                    sentences.append([speech])
        return list(map(self._sentence, sentences))


def _may_move(speech: _Speech) -> bool:
    """False if there is a mark among the words that must not end up in another cue, such as a time."""
    partner = partners(speech.body)
    return all(isinstance(token, str) or _is_break(token) or n in partner for n, token in enumerate(speech.body))


def _tight(tokens: list[_Token]) -> list[_Token]:
    """Drop the spaces beside line breaks, which stand for a space themselves."""
    found: list[_Token] = []
    for before, token, after in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False):
        if _is_text(token) or not isinstance(token, str) or not (_is_break(before) or _is_break(after)):
            found.append(token)
    return found


_Spans = tuple[Start, ...]
_Word = list[tuple[Piece, _Spans]]
"""The parts of a word, each with the spans that it is in."""


def _words(content: Content, escape: Callable[[str], str]) -> tuple[list[_Word], list[tuple[int, _Joint]]]:
    """Return the words, and each joint with the number of words before it. A mark joins the word beside it."""
    words: list[_Word] = []
    joints: list[tuple[int, _Joint]] = []
    spans: _Spans = ()
    waiting: _Word = []
    is_open = False
    for item in flat(content):
        if isinstance(item, Start | End):
            spans = (*spans, item) if isinstance(item, Start) else spans[:-1]
            (words[-1] if is_open else waiting).append(("", spans))
        elif isinstance(item, Point) and isinstance(item.markup, _Joint):
            joints.append((len(words), item.markup))
            is_open = False
        elif isinstance(item, Point):
            (words[-1] if is_open else waiting).append((item.markup, spans))
        else:
            for part in re.findall(r"[ \t\n\r]+|[^ \t\n\r]+", item) if isinstance(item, str) else [item]:
                if isinstance(part, str) and part.isspace():
                    is_open = False
                    continue
                if not is_open:
                    words.append(waiting)
                    waiting, is_open = [], True
                words[-1].append((escape(part) if isinstance(part, str) else part.markup, spans))
    if words:
        words[-1] += waiting
    return words, joints


def _spread(words: list[_Word], joints: list[tuple[int, _Joint]]) -> tuple[list[_Word], dict[int, _Joint]]:
    """Move the joints so that no line is empty. With too few words, drop line breaks, and then repeat words."""
    if len(joints) >= len(words):
        joints = [(place, joint) for place, joint in joints if joint.is_cue]
    if len(joints) >= len(words):
        words = [words[n * len(words) // (len(joints) + 1)] for n in range(len(joints) + 1)]
    places, least = {}, 1
    for number, (place, joint) in enumerate(joints):
        place = min(max(place, least), len(words) - len(joints) + number)
        places[place], least = joint, place + 1
    return words, places


def _common(one: _Spans, other: _Spans) -> _Spans:
    return tuple(pair[0] for pair in takewhile(lambda pair: pair[0] is pair[1], zip(one, other, strict=False)))


def _write(content: Sequence[Inline], source: Piece, escape: Callable[[str], str]) -> Piece:
    words, found = _words(content, escape)
    if not words:
        return source
    words, joints = _spread(words, found)
    parts = list(words[0])
    for number, word in enumerate(words[1:], 1):
        joint = joints.get(number, _Joint(" "))
        shared = () if joint.closes_spans else _common(parts[-1][1], word[0][1])
        parts += [(joint.piece, shared), *word]
    pieces: list[Piece] = []
    for (_, before), (piece, spans) in pairwise([("", ()), *parts, ("", ())]):
        kept = len(_common(before, spans))
        pieces += [span.markup[1] for span in reversed(before[kept:])]
        pieces += [*(span.markup[0] for span in spans[kept:]), piece]
    return pieces


def parse_cues(cues: Sequence[Shown], after: str, dialect: Dialect, source: Input) -> Parsed:
    """The film is one document. `after` is what the file has after the last cue's text."""
    film = _Film(cues, dialect, source)
    pieces = film.pieces(cues)
    film.template.gaps.sort(key=lambda gap: gap.segment.line)
    return film.template.parsed([pieces, after])
