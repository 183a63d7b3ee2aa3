"""gettext's PO and POT files. A message without a translation gets one, which is marked fuzzy and as machine-made."""

import gettext
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from docfuse.errors import UserError
from docfuse.formats.plumbing.declarations import check_target_language, declared_text
from docfuse.formats.plumbing.template import Gap, Piece, Template, joined
from docfuse.formats.po.entries import Entry, read_entries, spelled
from docfuse.formats.po.messages import Message, directives, marker_in_use
from docfuse.formats.segments import DocumentFormat, Input, Parsed
from docfuse.garbage import without_collection

COMMENT = "# Machine translation by docfuse."

_CHARSET = r"Content-Type:[^\n]{0,40}?charset=([\w.:-]+)"
_PLURAL_FORMS = re.compile(r"nplurals\s*=\s*(\d{1,2})\s*;\s*plural\s*=\s*([^;]+)")
_PLACEHOLDERS = ("PACKAGE VERSION", "YEAR-MO-DA", "FULL NAME", "LANGUAGE <", "ENCODING")
_NO_TEXT = {"translator-credits", "translator_credits", "Your names", "Your emails", "default:LTR"}
"""Messages that ask the translator for a name or a setting."""


def _usual_plural_forms(source: Input) -> str:
    from babel.core import UnknownLocaleError
    from babel.messages.plurals import get_plural

    try:
        return get_plural(source.languages[1].replace("-", "_")).plural_forms
    except (UnknownLocaleError, ValueError):
        return get_plural("en").plural_forms


def _completed(fields: dict[str, str], source: Input) -> dict[str, str]:
    """Fill in what a template leaves open. The date is the template's, so that the same input gives the same file."""
    created = fields.get("POT-Creation-Date", "")
    defaults = {
        "Project-Id-Version": Path(str(source.file)).stem,
        "PO-Revision-Date": created if created[:1].isdigit() else "1970-01-01 00:00+0000",
        "Last-Translator": "docfuse",
        "Language-Team": "none",
        "Language": source.languages[1].replace("-", "_"),
        "MIME-Version": "1.0",
        "Content-Transfer-Encoding": "8bit",
    }
    changes = {
        key: value for key, value in defaults.items() if (fields.get(key) or "ENCODING").startswith(_PLACEHOLDERS)
    }
    if "charset=utf-8" not in fields.get("Content-Type", "").lower():
        changes["Content-Type"] = "text/plain; charset=UTF-8"
    return fields | changes


class _Catalogue:
    def __init__(self, entries: list[Entry], source: Input) -> None:
        self.template, self._entries, self._source = Template(source.file), entries, source
        self._header = next((entry for entry in entries if entry.is_header), None)
        if not self._header:
            self._header = Entry(1, fields={"msgid": "", "msgstr": ""}, head=['msgid ""\n'], after=["\n"])
            entries.insert(0, self._header)
        pairs = [line.partition(":") for line in self._header.fields["msgstr"].split("\n") if line]
        self._given = {key: value.strip() for key, _, value in pairs}
        check_target_language(self._given.get("Language", "").replace("LANGUAGE", ""), source, self._header.line)
        self._fields = _completed(self._given, source)
        has_plurals = "Plural-Forms" in self._given or any("msgid_plural" in entry.fields for entry in entries)
        if has_plurals and not _PLURAL_FORMS.search(self._given.get("Plural-Forms", "")):
            self._fields["Plural-Forms"] = _usual_plural_forms(source)
        self._forms = self._numbers_by_form()
        self._marker = marker_in_use(entry.fields.get("msgid", "") for entry in entries)
        self._wraps = not any(len(line) > 90 and line.count(" ") > 8 for entry in entries for line in entry.head)

    def _numbers_by_form(self) -> list[list[int]]:
        """For each plural form, the numbers up to 1000 that take it."""
        found = _PLURAL_FORMS.search(self._fields.get("Plural-Forms", ""))
        try:
            forms = list(map(gettext.c2py(found[2] if found else "0"), range(1001)))
        except (ValueError, ArithmeticError) as error:
            raise UserError(
                f"{self._source.file}: the header's Plural-Forms is faulty ({error}); correct it, or delete it"
            ) from error
        return [[n for n, each in enumerate(forms) if each == form] for form in range(int(found[1]) if found else 0)]

    def pieces(self) -> list[Piece]:
        pieces: list[Piece] = []
        files: set[str] = set()
        for entry in self._entries:
            if entry is self._header:
                pieces.append(self._header_text(entry))
            elif entry.fields.get("msgid", "").strip() and entry.fields["msgid"] not in _NO_TEXT:
                if entry.files and files and not entry.files & files:
                    self.template.start_document()
                files = entry.files or files
                pieces.append(self._message(entry))
            else:
                pieces.append(entry.source)
        return pieces

    def _header_text(self, entry: Entry) -> Piece:
        if self._fields == self._given:
            return entry.source
        comments = entry.comments
        if not self._given.get("Language"):  # a template's header is fuzzy until it is filled in
            comments = [line for line in comments if line.strip() != "#, fuzzy"]
        text = "".join(f"{key}: {value}\n" for key, value in self._fields.items())
        return [comments, entry.head, spelled("msgstr", text, self._wraps), entry.after]

    def _originals(self, entry: Entry) -> dict[str, str]:
        """Map each msgstr that the entry needs to the text that it translates."""
        singular, plural = entry.fields["msgid"], entry.fields.get("msgid_plural")
        if plural is None:
            return {"msgstr": singular}
        # Where the form for 1 also serves 21 and 31, it must show the number even if the English singular does not.
        is_alike = directives(singular, entry.flags) == directives(plural, entry.flags) and len(self._forms) > 1
        return {
            f"msgstr[{form}]": singular if 1 in numbers and (is_alike or len(numbers) < 3) else plural
            for form, numbers in enumerate(self._forms)
        }

    def _message(self, entry: Entry) -> Piece:
        originals = self._originals(entry)
        gaps: dict[str, Gap] = {}
        known: set[str] = set()
        for key, text in originals.items():
            if text in (gaps.keys() | known if entry.fields.get(key) else gaps):
                continue
            is_singular = entry.fields.get("msgid_plural", text) != text
            message = Message(text, entry.flags, self._marker, is_singular)
            if existing := entry.fields.get(key):
                self.template.context(message.content, Message(existing, entry.flags, self._marker).content, entry.line)
                known.add(text)
            else:
                gaps[text] = self.template.gap(message.content, entry.line, message.write, text)
        return partial(self._translated, entry, originals, gaps) if gaps else entry.source

    def _translated(self, entry: Entry, originals: dict[str, str], gaps: dict[str, Gap]) -> Piece:
        wraps = self._wraps and "no-wrap" not in entry.flags
        texts = [
            entry.sources[key] if entry.fields.get(key) else spelled(key, joined(gaps[text]), wraps)
            for key, text in originals.items()
        ]
        return [_marked(entry.comments, entry.flags), entry.head, texts, entry.after]


def _marked(comments: Sequence[str], flags: Sequence[str]) -> list[str]:
    """Add the comment and the flag, each where gettext keeps it."""
    lines = [line for line in comments if not line.startswith("#,") and line.strip() != COMMENT]
    own = next((n for n, line in enumerate(lines) if line.startswith(("#.", "#:", "#|"))), len(lines))
    previous = next((n for n, line in enumerate(lines) if line.startswith("#|")), len(lines))
    flagged = "#, " + ", ".join(dict.fromkeys(["fuzzy", *flags])) + "\n"
    return [*lines[:own], f"{COMMENT}\n", *lines[own:previous], flagged, *lines[previous:]]


@without_collection()
def parse(source: Input) -> Parsed:
    catalogue = _Catalogue(read_entries(declared_text(source, _CHARSET), source.file), source)
    return catalogue.template.parsed(catalogue.pieces())


DOCUMENT = DocumentFormat("po", (".po", ".pot"), parse)
