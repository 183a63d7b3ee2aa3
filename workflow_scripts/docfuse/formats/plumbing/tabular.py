"""What TSV, CSV and JSON Lines share: the files that they take, and how their columns are found.

A column of a table, or a key of a JSON object, may hold the source, the target or the document id.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, zip_longest
from typing import Any

from docfuse.corpus.languages import closest, language_of, variant_of
from docfuse.errors import UserError
from docfuse.formats.base import Columns, Format, Reading, Rows
from docfuse.formats.plumbing.labels import label_columns, plain_name

REMEDY = "name the columns with --columns or the source's `columns`"
_TEXT = "(text|sentence|segment|line|term)?s?"
_NAMES = {
    "document": "(doc|document|dialog|dialogue|conversation|talk|article)(id|no|number|name)?s?",
    "source": f"(source|src|original){_TEXT}",
    "target": f"(target|tgt|trg|translation|reference|ref){_TEXT}",
    "text": "(text|sentence|segment|line|content|term)s?",
}
_FILES = [{"text"}, {"target"}, {"text", "docids"}, {"target", "docids"}]


@dataclass(frozen=True)
class Places:
    """The indices of the document id's column, if there is one, and of the columns with text."""

    document: int | None
    sides: tuple[int, ...]
    labels: dict[str, int] = field(default_factory=dict)
    """The columns that give each row's languages, as `labels.label_columns` finds them."""


def named_places(names: Sequence[str], reading: Reading, place: str) -> Places | None:
    """Find the columns by their names. Returns None if the names are not those of a header."""
    given = reading.table.columns
    fitting = {role: _columns_for(role, names, reading) for role in ("source", "target", "document", "text")}
    if any(choice and not fitting[role] for role, choice in given):
        return None
    found = {role: columns[0] for role, columns in fitting.items() if columns}
    ambiguous = [role for role in found if len(fitting[role]) > 1 and (role != "text" or "target" not in found)]
    if given == Columns() and _is_a_pair_of_words(names, found, bool(ambiguous), reading):
        return None
    is_inferred = "target" in found and not (given.source or given.target)
    if is_inferred and all(role in found and plain_name(names[found[role]]) == role for role in ("source", "text")):
        raise UserError(f"{place}: either 'source' or 'text' could be the source text; {REMEDY}")
    sides = _sides(names, found, reading, place)
    if sides and ambiguous:
        columns = ", ".join(names[n] for n in fitting[ambiguous[0]])
        raise UserError(f"{place}: several {ambiguous[0]} columns ({columns}); give the exact language, or {REMEDY}")
    return Places(found.get("document"), sides) if sides else None


def _columns_for(role: str, names: Sequence[str], reading: Reading) -> list[int]:
    """The columns that could have this role: by the user's choice, else by language, else by a usual name."""
    if isinstance(choice := getattr(reading.table.columns, role, None), int):
        return [choice - 1]
    if choice:
        return [n for n, name in enumerate(names) if name.strip().casefold() == choice.casefold()]
    language = {"source": reading.languages[0], "target": reading.languages[1]}.get(role)
    if language and (labels := closest(map(_label, names), language, reading.languages)):
        return [n for n, name in enumerate(names) if _label(name) in labels]
    if role == "source" and ("text" not in reading.files or reading.table.columns.target):
        return []  # here a column called `source` may say where the text comes from
    fitting = [n for n, name in enumerate(names) if re.fullmatch(_NAMES[role], plain_name(name))]
    if role == "target" and not fitting and _columns_for("source", names, reading):
        return [n for n, name in enumerate(names) if re.fullmatch(f"translated{_NAMES['text']}", plain_name(name))]
    return [n for n in fitting if plain_name(names[n]) == "text"] or fitting


def _label(name: str) -> str:
    """What may be a language in a column's name, which can also have a role as in `src_en` or `Source (English)`."""
    role = "|".join(_NAMES[each] for each in ("source", "target", "text"))
    label = re.sub(rf"(?i)^({role})[\W_]+|[\W_]+({role})\W*$", "", name.strip())
    return label.removesuffix(")") if label.count(")") > label.count("(") else label


def _is_a_pair_of_words(names: Sequence[str], found: dict[str, int], is_ambiguous: bool, reading: Reading) -> bool:
    """True if the row looks like a glossary's first entry, not a header: Text/Text, German/Deutsch, Target/Ziel."""
    if len(names) != 2 or "text" not in reading.files:
        return False
    first, second = (variant_of(name, reading.languages) or name for name in names)
    return first == second or (found == {"target": 0} and not is_ambiguous and not _is_language(names[1], reading))


def _sides(names: Sequence[str], found: dict[str, int], reading: Reading, place: str) -> tuple[int, ...]:
    """The columns with text: source and target, or one alone. The result is empty if none is recognised."""
    if "source" in found and "target" in found:
        return found["source"], found["target"]
    labels = [n for n, name in enumerate(names) if _is_language(name, reading)]
    if len(labels) == 2 and reading.any_languages:
        return tuple(labels)
    has_several = len({variant_of(names[n], reading.languages) for n in labels}) > 1
    if has_several and ("text" in reading.files or "target" not in found):
        raise UserError(
            f"{place}: the columns are {', '.join(names)}, but the languages {' and '.join(reading.languages)}; "
            f"correct the languages, or {REMEDY}"
        )
    if "source" not in found and (only := found.get("target", found.get("text"))) is not None:
        return (found["text"], only) if found.get("text", only) != only else (only,)
    return (labels[0],) if len(labels) == 1 and reading.any_languages and "document" in found else ()


def _is_language(name: str, reading: Reading) -> bool:
    is_id = name.strip().lower() in ("id", "no", "nr", "doc", "ref", "src", "row", "num", "key", "tag")
    is_word = len(name) <= 3 and name.istitle()  # It, Es and So are words as well as language codes
    return 0 < len(name) < 40 and not (is_id or is_word) and language_of(name, reading.languages) is not None


def with_document(places: Places, names: Sequence[str], rows: Sequence[Sequence[object]], reading: Reading) -> Places:
    """Look for the rows' languages, and for a document id if no column is named as one. Report the unread columns.

    The first column, or one with a name such as `id`, is taken for the document id if its values repeat.
    """
    # Text under a language's name is in that language, whichever way it was translated.
    is_labelled = any(language_of(_label(names[n]), reading.languages) for n in places.sides if _is_no_role(names[n]))
    labels = {} if is_labelled else label_columns(names, rows, reading)
    used = (places.document, *places.sides, *labels.values())
    unused = [n for n, name in enumerate(names) if n not in used and name.strip()]
    has_others = not all(language_of(names[n], reading.languages) for n in unused)
    if has_others and reading.table.columns == Columns() and _holds_only_languages(places.sides, rows, reading):
        raise UserError(f"{reading.table_file}: the columns taken for text hold only names of languages; {REMEDY}")
    if places.document is None:
        likely = [n for n in unused if names[n].strip().lower() in ("id", "file", "page", "url", "title") or n == 0]
        repeating = (n for n in likely if any(a[n : n + 1] == b[n : n + 1] for a, b in pairwise(rows)))
        document = next((n for n in repeating if not re.search("(?i)speaker|lang|domain|label", names[n])), None)
        if document is not None:
            reading.repairs[f"column taken for the document's id: {names[document]}"] = 1
        places = Places(document, places.sides)
    if unused := [n for n in unused if n != places.document]:
        reading.repairs[f"columns not used: {', '.join(names[n] for n in unused)}"] = len(unused)
    return Places(places.document, places.sides, labels)


def _holds_only_languages(sides: Sequence[int], rows: Sequence[Sequence[object]], reading: Reading) -> bool:
    """True if a row such as `en,de,Hello,Hallo` has been taken for the header."""
    cells = [str(row[n]) for row in rows for n in sides if n < len(row)]
    return len(sides) == 2 and bool(cells) and all(language_of(cell, reading.languages) for cell in cells)


def _is_no_role(name: str) -> bool:
    """False for a name such as `ref` or `src`, which may also be a language's code."""
    return not any(re.fullmatch(pattern, plain_name(name)) for pattern in _NAMES.values())


def check_numbers(width: int, reading: Reading) -> None:
    """Refuse a column number from the user that is beyond the table's width."""
    place = reading.table_file
    for role, choice in reading.table.columns:
        if isinstance(choice, int) and choice > width:
            raise UserError(f"{place} has {width} columns, so the {role} is not number {choice}; correct `columns`")


def unnamed_places(rows: Sequence[Sequence[str]], reading: Reading) -> Places:
    """Find the columns of a table without a known header: an optional document id, and then the text."""
    given, place = reading.table.columns, reading.table_file
    if names := [choice for _, choice in given if isinstance(choice, str)]:
        raise UserError(f"{place} has no header with the columns {', '.join(names)}; correct `columns`")
    if given != Columns() and not given.target:
        raise UserError(f"{place} has no known header, so `columns` must give the target's number too")
    if isinstance(given.target, int):
        sides = tuple(number - 1 for number in (given.source, given.target) if isinstance(number, int))
        return Places(given.document - 1 if isinstance(given.document, int) else None, sides)
    return _guessed_places(rows, reading)


def _guessed_places(rows: Sequence[Sequence[str]], reading: Reading) -> Places:
    """Tell ids from text by what the columns hold, and refuse the table where that is doubtful."""
    width = len(rows[0])
    is_number = [all(re.fullmatch(r"[-+]?[\d.,]+", row[n]) for row in rows if n < len(row)) for n in range(width)]
    is_id = is_number[0] or (len(rows) > 9 and all(re.fullmatch(r"\S*[\d_/]\S*", row[0]) for row in rows))
    if width == 2 and ("text" not in reading.files or (is_id and not is_number[1])):
        is_source = not is_id and all(" " in row[0].strip() for row in rows)
        return Places(None, (0, 1)) if is_source else Places(0, (1,))
    is_prose = width == 3 and all(a[0] != b[0] and re.search(r" .*\D$", a[0]) for a, b in pairwise(rows))
    if width > 3 or (len(rows) > 2 and (is_prose or any(is_number[1:]))) or (width == 1 and "text" in reading.files):
        raise UserError(
            f"{reading.table_file}: {width} columns and no known header; rows without one must be source, target or "
            f"document, source, target. Otherwise, {REMEDY}"
        )
    return Places(0, (1, 2)) if width == 3 else Places(None, tuple(range(width)))


def table_format(name: str, read_rows: Callable[[Reading], Rows], **others: Any) -> Format:
    """A format whose files hold one table. `others` are further fields of `Format`."""

    def read(reading: Reading) -> Rows:
        """Take the ids from the `docids` file if there is one, and drop the source of a table given as `target`."""
        rows = _identified(read_rows(reading), reading) if "docids" in reading.files else read_rows(reading)
        return ((identifier, sides[-1:]) for identifier, sides in rows) if "target" in reading.files else rows

    return Format(name, _FILES, read, may_hold_paragraphs=True, **others)


def _identified(rows: Rows, reading: Reading) -> Rows:
    """Give each row that has text the next id from the file of ids."""
    docids, segments = reading.files["docids"], (segment for _, segment in rows if any(segment))
    identifiers = filter(None, map(str.strip, reading.lines(docids)))
    for number, (identifier, segment) in enumerate(zip_longest(identifiers, segments)):
        if identifier is None or segment is None:
            ids = number + (identifier is not None) + sum(1 for _ in identifiers)
            texts = number + (segment is not None) + sum(1 for _ in segments)
            raise UserError(f"{docids} has {ids} ids, {reading.table_file} has {texts} rows; they must match")
        yield identifier, segment
