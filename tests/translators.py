"""Fake translators for the tests of the document formats, and a way to put a file through one."""

import random
from dataclasses import replace

from hypothesis import strategies as st

from docfuse.formats.segments import Atom, Input, Point, Span, plain_text

WORDS = st.sampled_from(["house", "Old", "we", "café", "it's", "R2", "naïve", "up"])
HOSTILE = [
    *[
        "<b>",
        "</p>",
        "<!--",
        "&amp;",
        "&",
        "a<b",
        "]]>",
        '"',
        "'",
        "*",
        "**x**",
        "_y_",
        "`",
        "~~z~~",
        "[x](y)",
        "![",
        "]",
    ],
    *[
        "#",
        "1.",
        "-",
        "+",
        ">",
        "===",
        "---",
        "|",
        "\\",
        "$a$",
        "[^1]",
        "(",
        ":",
        "!",
        "-->",
        "{\\an8}",
        "\\N",
        "%",
        "%s",
    ],
    *["{", "}", "100%", "Wort", "Größe", "語"],
]
SEEDS = st.integers(0, 10**6)


def phrases(most=4):
    return st.lists(WORDS, min_size=1, max_size=most).map(" ".join)


def identity(content):
    return content


def each_string(change):
    def translate(content):
        return [
            change(x) if isinstance(x, str) else replace(x, content=translate(x.content)) if isinstance(x, Span) else x
            for x in content
        ]

    return translate


upper = each_string(str.upper)


class Hostile:
    """Writes words that look like markup, and moves the marks as far as `segments.py` allows."""

    def __init__(self, seed, words=HOSTILE):
        self.random, self.words, self.given = random.Random(seed), words, []

    def __call__(self, content):
        translation, stretch = [], []
        for inline in [*content, None]:
            if inline is None or _holds_stop(inline):
                translation += self._stretch(stretch)
                stretch = []
                if inline is not None:
                    translation.append(each_string(lambda _: self._text())([inline])[0])
            else:
                stretch.append(inline)
        self.given.append(translation)
        return translation

    def _text(self):
        return " ".join(self.random.choices(self.words, k=self.random.randint(1, 3)))

    def _stretch(self, content):
        """Shuffle the spans and atoms, and put the points, in their order, after the spans or inside them."""
        points = list(_points(content))
        moved = self._shuffled(content, points)
        for point in points:
            moved += [point, self._text()]
        return moved

    def _shuffled(self, content, points):
        marks = [inline for inline in content if isinstance(inline, Span | Atom)]
        self.random.shuffle(marks)
        found = [self._text()]
        for mark in marks:
            if points and self.random.random() < 0.5:
                found += [points.pop(0), self._text()]
            inner = replace(mark, content=self._shuffled(mark.content, points)) if isinstance(mark, Span) else mark
            found += [" ", inner, self.random.choice([" ", ""]), self._text()]
        if points and self.random.random() < 0.5:
            found += [points.pop(0), self._text()]
        return found

    @property
    def texts(self):
        return [" ".join(plain_text(content).split()) for content in self.given]


def _points(content):
    for inline in content:
        yield from _points(inline.content) if isinstance(inline, Span) else [inline] * isinstance(inline, Point)


def _holds_stop(inline):
    return any(point.ends_sentence for point in _points([inline]))


def finish(parsed, translator):
    translations = (s.translation if s.translation is not None else translator(s.content) for s in parsed.segments)
    return b"".join(parsed.write(translations))


class Files:
    """Puts text or bytes through a format, by way of a file in `folder`."""

    def __init__(self, module, folder):
        self.format, self.path = module.DOCUMENT, folder / f"file{module.DOCUMENT.extensions[0]}"

    def parse(self, data, **settings):
        self.path.write_bytes(data if isinstance(data, bytes) else data.encode())
        return self.format.parse(Input(self.path, **settings))

    def texts(self, data, **settings):
        return [plain_text(segment.content) for segment in self.parse(data, **settings).segments]

    def translate(self, data, translator=upper, **settings):
        output = finish(self.parse(data, **settings), translator)
        return output if self.format.name == "docx" else output.decode()
