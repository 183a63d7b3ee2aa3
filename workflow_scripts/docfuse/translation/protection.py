"""Finds what a model must not touch inside strings: tags, placeholders, addresses, and characters that it lacks."""

import html
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field

from docfuse.corpus.orthography import UNSPACED
from docfuse.formats.plumbing.html_tree import names
from docfuse.formats.plumbing.limits import XML_DEPTH
from docfuse.formats.segments import Atom, Content, Inline, Point, Span, plain_text
from docfuse.translation.alphabet import Alphabet
from docfuse.translation.marked import Literal, Symbol, Whole

_W = rf"[^\W{UNSPACED}]"  # a character of a word that ends at a space
_ADDRESS_END = r"""(?<![.,;:!?'")\]*])"""
_PRINTF = r"(?:\.(?:\d+|\*))?(?:(?:hh|ll|[hlLqjzt])?[diuoxX]|l?[eEfFgGcs]|<PRI\w+>|[A-Za-z@])"
IN_ORDER = re.compile(rf"%[-+#0']*(?:\d+|\*)?{_PRINTF}|\{{(?:[:!][^{{}}]*)?\}}")
"""Placeholders that are filled in by their position, so that they must keep their order."""
PLACEHOLDER = "|".join(
    [
        r"%%|%[A-Z][A-Z_\d]{2,}%?|(?<!\w)%[A-Za-z_]\w{2,40}%(?![%\w])|\[\[\w+\]\]|(?<![^\s(]):[a-z]\w+:?",
        rf"(?<!\d)%(?:\d+\$|\(\w+\))?[-+#0']*(?:\d+|\*)?{_PRINTF}|(?<!\d)%\d+",
        r"[$%#]?\{(?:[^{}]|\{(?:[^{}]|\{[^{}]{0,200}\}){0,200}\}){0,400}\}",
        r"\x1b\[[\d;]*m",  # a terminal's colours
        r"\$\([\w.]+\)|(?<!\w)\$[A-Za-z_]\w*|(?<!\w)(?:#\w+#|@\w+@)",
    ]
)
TAG = r"""</?[A-Za-z][\w:.-]*(?:\s(?:[^<>"]|"[^"<]{0,2000}"){0,500})?/?>|</?\d\d?/?>|<!--[^<>]{0,500}-->"""
_ADDRESS = "|".join(
    [
        rf"""(?<![\w.+-])(?:[A-Za-z][\w+.-]{{1,15}}://|www\.|mailto:)(?:[^\s<>"“”«»(){UNSPACED}]|\([^\s()<>]*\))+"""
        rf"""(?:{_ADDRESS_END}|(?<=\w\))(?![^\s.,;:!?'")\]]))""",
        rf"(?<![\w.+-])[\w.+-]{{1,64}}@{_W}[\w.-]*{_W}|(?<![\w@])@{_W}+",  # e-mail addresses and handles
        rf"(?<![\w#&])#{_W}+(?![\w#])",  # hashtags, colours and the numbers of issues
        rf"(?<![\w/<.~])(?:~|\.\.?)?/[\w.][\w./+~*-]*{_ADDRESS_END}",  # paths
        rf"(?<!\w)[A-Za-z]:\\[\w.\\~-]*{_ADDRESS_END}",
        rf"(?<![\w./-])(?:[\w-]{{1,60}}[./]){{0,9}}[A-Za-z\d_-]{{2,60}}\.[a-z][a-z\d]{{0,4}}(?:/[\w./?=&#%~+-]*"
        rf"{_ADDRESS_END})?(?![\w-])",  # files and hosts
        r"(?<![\w.])\d+(?:\.\d+){3,}(?::\d+)?(?!\w)",  # IP addresses
        r"(?<![\w-])--[a-z][\w-]*(?:=[\w,./-]*\w)?|(?<![^\s(\['\"‘“`|])-[A-Za-z](?![\w'’-])",  # options
        r"(?<![\w.!?)\]\"”])\*?\.[a-z][\w-]*",  # extensions and hidden files
        r"(?<![\w.])[A-Za-z_][\w.]{0,80}\(\)|(?<!\w)(?=\w{0,80}[^\W_]_+[^\W_])\w+",  # identifiers
        r"`[^`\n]{1,200}`",
    ]
)
_BETWEEN = "|".join(
    [
        r"(?P<stop>\s*(?:\A|\n)[ \t]*-{1,2}[\w?]\S*(?: \S+){0,5}(?: {2,}|\t)\s*"  # an option in a usage text
        r"|\s*(?:\t|\r|\n(?=\s|[-*•]\s|\d+[.)]\s)|(?<=[:.!?])\n)\s*)",
        r"(?P<space> *(?:\n|\\N|\\[nht](?![a-z])|(?<=[\s.,:;!?\d])\\[nht]|(?i:<br ?/?>)) *)",
    ]
)
_CITATION = r"\[(?:\d[\d,– -]{0,12}|[a-z]|note \d+|citation needed)\]"
_SYMBOL = rf"(?<=[.!?\"”])(?:{_CITATION}|[⁰¹²³⁴-⁹])+|(?<![^\s.!?])(?:[:;]-?[()DP]+|<3)(?![^\s.,!?])"  # and emoticons
_FOUND = re.compile(
    rf"(?<![ \t])(?:{_BETWEEN})|(?P<tag>{TAG})|(?P<entity>&#?\w{{1,30}};|\\['\"])|(?P<symbol>{_SYMBOL})|"
    rf"(?P<atom>{_ADDRESS}|{PLACEHOLDER})"
)
# ICU's "{n, plural, one {# file} other {# files}}" has a text for each case. What lies between these texts must stay.
_CHOICE = r"\{\s*\w+\s*,\s*(?:plural|select|selectordinal)\s*,\s*(?:offset:\d+\s*)?=?\w+\s*\{"
_FOUND_AMONG_CHOICES = re.compile(rf"(?P<case>{_CHOICE}|\}}\s*(?:=?\w+\s*\{{|\}}))|(?P<count>#(?!\w))|{_FOUND.pattern}")
_NOTE = re.compile(rf"(?:{_CITATION}|[\d*†‡,])+")
_ENDED = re.compile(r"""[.!?]["'”’»)]*\Z""")
_CODE = names("code kbd samp var tt script style")
_BLOCKS = names("p div ul ol li dl dt dd table tr td th hr title blockquote note h1 h2 h3 h4 h5 h6")
_UNTRANSLATED = re.compile(r"""translate\s*=\s*["']?no\b|\bnotranslate\b""", re.IGNORECASE)


@dataclass
class Protector:
    """Turns the protected parts of one segment's strings into marks."""

    alphabet: Alphabet
    escapes: dict[int, str] = field(default_factory=dict)
    """For `str.translate`: the characters that the translation must escape, as the source does."""

    def protect(self, content: Content) -> Content:
        text = plain_text(content)
        self._found = _FOUND_AMONG_CHOICES if re.search(_CHOICE, text) else _FOUND
        self._raw = self._found.sub("", text)
        return self._content(content)

    def _content(self, content: Content) -> Content:
        found: list[Inline] = []
        for inline in content:
            if isinstance(inline, str):
                found += self._string(inline)
            else:
                found.append(
                    _span(inline.markup, self._content(inline.content)) if isinstance(inline, Span) else inline
                )
        return _with_notes(_paired(found))

    def _string(self, text: str) -> Iterator[Inline]:
        start = 0
        for found in self._found.finditer(text):
            yield from self._characters(text[start : found.start()])
            yield self._mark(str(found.lastgroup), found[0])
            start = found.end()
        yield from self._characters(text[start:])

    def _mark(self, kind: str, text: str) -> Inline:
        if kind == "case":
            return Point(Literal(text), ends_sentence=True)
        if kind in ("stop", "space"):
            return Point(Literal(text), is_space=True, ends_sentence=kind == "stop")
        if kind == "tag":
            if text.startswith("</"):
                self.escapes = {ord(c): html.escape(c) for c in "&<>" if c not in self._raw} | self.escapes
            if _name(text) in _BLOCKS:
                return Point(Literal(text), ends_sentence=True)
            return _Tag(Literal(text), text)
        if kind == "entity":
            character = html.unescape(text).removeprefix("\\")
            if character.isspace():
                return Point(Literal(text), is_space=True)
            if len(character) == 1 and character not in self._raw and not self.alphabet.lacks(character):
                self.escapes[ord(character)] = text
                return character
        return (Symbol if kind == "symbol" else Atom)(Literal(text), text)

    def _characters(self, text: str) -> Iterator[Inline]:
        """A word with a letter that the model lacks is kept whole. Any other such character takes its digits along."""
        text = unicodedata.normalize("NFC", text)
        if not (lacking := {character for character in set(text) if self.alphabet.lacks(character)}):
            yield text
            return
        letters, others = (re.escape("".join(c for c in lacking if c.isalpha() == wanted)) for wanted in (True, False))
        patterns = [rf"(?<!{_W}){_W}*[{letters}]{_W}*|[{letters}]+"] * bool(letters)
        number = r"\d+(?:[.,]\d+)*"
        patterns += [rf"(?:(?<![\d.,]){number})?[{others}](?:[{others}]|{number})*"] * bool(others)
        for place, part in enumerate(re.split(f"({'|'.join(patterns)})", text)):
            is_symbol = unicodedata.category(part[:1] or " ") in ("So", "Cc", "Cf") and not part[-1].isdecimal()
            yield (Symbol if is_symbol else Atom)(Literal(part), part) if place % 2 else part


class _Tag(Atom):
    """A tag in a string. It stays an atom unless it has a partner."""


def _name(tag: str) -> str:
    return re.split(r"[\s/>]", tag.lstrip("</"), maxsplit=1)[0].lower()


def _paired(found: list[Inline]) -> Content:
    """Make a span of each start tag and its end tag."""
    result: list[Inline] = []
    opened: list[tuple[str, int]] = []
    for inline in found:
        if isinstance(inline, _Tag):
            name, is_end = _name(inline.text), inline.text.startswith("</")
            if is_end and (starts := [n for n, (own, _) in enumerate(opened) if own == name]):
                place = opened[starts[-1]][1]
                start, *inner = result[place:]
                del result[place:], opened[starts[-1] :]
                assert isinstance(start, _Tag)
                is_kept = name in _CODE or bool(_UNTRANSLATED.search(start.text))
                inline = _span(Literal(start.text, inline.text), inner, is_kept)
            elif not is_end and not inline.text.endswith("/>") and len(opened) < XML_DEPTH:
                opened.append((name, len(result)))
        result.append(inline)
    return result


def _with_notes(content: Content) -> Content:
    """A footnote's mark after a full stop is no word. As one, it would hide the end of the sentence."""
    result: list[Inline] = []
    has_ended = False
    for inline in content:
        if has_ended and isinstance(inline, Atom) and isinstance(inline.markup, Literal | Whole):
            inline = Symbol(inline.markup, inline.text) if _NOTE.fullmatch(inline.text) else inline
        elif inline:
            has_ended = isinstance(inline, str) and bool(_ENDED.search(inline[-5:]))
        result.append(inline)
    return result


def _span(markup: object, content: Content, is_kept: bool = False) -> Inline:
    """A span without words has nothing to translate, so it moves as a whole."""
    span, text = Span(markup, content), plain_text(content)
    if not is_kept and any(map(_needs_placing, content)):
        return span
    if text.strip() or any(isinstance(inline, Atom) for inline in content):
        return span if text != text.strip() and not is_kept else Atom(Whole(span), text)
    return Point(Whole(span), is_space=bool(text))


def _needs_placing(inline: Inline) -> bool:
    return any(map(str.isalpha, inline)) if isinstance(inline, str) else not isinstance(inline, Atom)
