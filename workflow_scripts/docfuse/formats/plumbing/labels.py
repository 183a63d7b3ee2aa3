"""Follows the language labels in a file: which of them is wanted, and which way a row of a table is translated."""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache

from docfuse.corpus.documents import Segment
from docfuse.corpus.languages import Variant, closest, language_of, same_language, variant_of
from docfuse.errors import UserError
from docfuse.formats.base import Reading

_LANGUAGE = "(language|lang|lng|locale)(code|id|name)?"
# `orig_lang` is not among these: it says which side was written first, and not what a column holds.
_SIDES = {"source": "source|src|from", "target": "target|tgt|trg|translation|reference|ref|to"}
_SHORT = {"from": "source", "sl": "source", "to": "target", "tl": "target"}
_COLUMNS = {role: f"({names}){_LANGUAGE}|{_LANGUAGE}({names})" for role, names in _SIDES.items()} | {
    "pair": "(translation|language|lang)?(direction|pair|dir)|lp|languages|langs",
    "either": _LANGUAGE,
}
_NAMED_OTHERS = 5
_BETWEEN = re.compile(r"\s*(?:-+>|=>|[→>/|:,2–_-]|\bto\b)\s*|\s+")


class Labels:
    """Chooses among the labels of a file's units, and refuses a file in which a language stands for two variants."""

    def __init__(self, languages: tuple[str, str], file: object) -> None:
        self.languages, self._file = languages, file
        self._variants: dict[str, dict[Variant, str]] = {code: {} for code in languages}
        self.chosen = lru_cache(1024)(self._chosen)

    def _chosen(self, labels: tuple[str, ...], code: str) -> str | None:
        """The label that stands for the language `code`, if one does."""
        found, variants = closest(labels, code, self.languages), self._variants[code]
        for label in found:
            variant = variant_of(label, self.languages) or Variant(code)
            if other := next((name for known, name in variants.items() if known.contradicts(variant)), None):
                raise UserError(
                    f"{self._file} has {other} and {label}, and '{code}' could mean either; name the one that you "
                    "want as the language"
                )
            variants[variant] = label
        return found[0] if found else None


def plain_name(name: str) -> str:
    """A column's name without its case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold())


def label_columns(names: Sequence[str], rows: Sequence[Sequence[object]], reading: Reading) -> dict[str, int]:
    """The columns that give each row's languages, by what they label: `source`, `target`, `pair` or `either`."""
    found: dict[str, int] = {}
    for role, pattern in _COLUMNS.items():
        parse = _pair if role == "pair" else language_of
        for column in (n for n, name in enumerate(names) if re.fullmatch(pattern, plain_name(name))):
            values = {str(row[column] or "") for row in rows if column < len(row)}
            if any(parse(value, reading.languages) for value in values):
                found.setdefault(role, column)
    # `from` and `to` may also hold speakers, and Ben and Dan are codes too. So they must name a wanted language.
    for column, role in ((n, _SHORT[short]) for n, name in enumerate(names) if (short := plain_name(name)) in _SHORT):
        values = {str(row[column] or "") for row in rows if column < len(row)}
        if any(closest(values, code, reading.languages) for code in reading.languages):
            found.setdefault(role, column)
    return {role: column for role, column in found.items() if role != "either" or len(found) == 1}


@lru_cache(1024)
def _pair(text: str, languages: tuple[str, str]) -> tuple[str, str] | None:
    """The two labels in a text such as `en-de`, `en-US_pt-BR` or `German to English`."""
    if len(text := text.strip()) > 80:
        return None
    cuts = [(text[: mark.start()], text[mark.end() :]) for mark in _BETWEEN.finditer(text)] or [(text[:2], text[2:])]
    fitting = [cut for cut in cuts if all(language_of(label, languages) for label in cut)]
    # `de-DE-en-US` can be cut in three places, and only one gives two of the wanted languages.
    wanted = {language_of(code, languages) for code in languages}
    return max(fitting, key=lambda cut: len(wanted & {language_of(label, languages) for label in cut}), default=None)


class Directions:
    """Turns round the rows of a table that are translated the other way, and leaves out those in other languages."""

    def __init__(self, columns: dict[str, int], reading: Reading) -> None:
        self._columns, self._reading = columns, reading
        self._labels: Labels | None = None
        self._sides: set[str] = set()
        """The languages that a column of `either` side has named."""
        self._others: set[str] = set()
        """The first labels of rows that were left out."""
        self._kept = 0

    def oriented(self, fields: Sequence[object], segment: Segment, line: int) -> Segment | None:
        """The row's segment with the source first, or None if the row is to be left out."""
        if not self._columns or (len(segment) == 1 and self._reading.any_languages):
            return segment
        given = {role: str(fields[n] or "").strip() for role, n in self._columns.items() if n < len(fields)}
        pair = _pair(text := given.get("pair", ""), self._reading.languages) or (text, text)
        labels = (given.get("source") or pair[0], given.get("target") or pair[1])
        if len(segment) == 1:
            step = int(self._are([given.get("either") or labels[1]], self._languages(labels)[1:]))
        elif either := given.get("either"):
            step = int(self._is_one_side(either, labels, line))
        else:
            wanted = self._languages(labels)
            step = 1 if self._are(labels, wanted) else -int(self._are(labels, wanted[::-1]))
        self._count(step, " to ".join(filter(None, given.values()))[:40])
        return segment[::step] if step else None

    def _count(self, step: int, label: str) -> None:
        self._kept += abs(step)
        if step < 0:
            self._reading.repairs["rows turned round"] += 1
        elif not step:
            if len(self._others) < _NAMED_OTHERS:
                self._others.add(label)
            named = label if label in self._others else "others"
            self._reading.repairs[f"rows left out for their languages ({named})"] += 1
        elif not label:
            self._reading.repairs["rows without a language read as they stand"] += 1

    def _languages(self, first: tuple[str, str]) -> tuple[str, str]:
        """The wanted languages. If the user named none, and the first row is in others, they are that row's."""
        if self._labels is None:
            usual, file = self._reading.languages, self._reading.table_file
            self._labels = Labels(usual, file)
            if self._reading.any_languages and not (self._are(first, usual) or self._are(first, usual[::-1])):
                self._labels = Labels((first[0] or usual[0], first[1] or usual[1]), file)
        return self._labels.languages

    def _are(self, labels: Iterable[str], codes: Collection[str]) -> bool:
        """True if each label is empty or names its language."""
        assert self._labels
        pairs = [(label, code) for label, code in zip(labels, codes, strict=True) if label]
        # A row that is left out must not count towards the variants that were taken, so the labels are tried first.
        fits = all(same_language(label, code, self._labels.languages) for label, code in pairs)
        return fits and all(self._labels.chosen((label,), code) for label, code in pairs)

    def _is_one_side(self, label: str, labels: tuple[str, str], line: int) -> bool:
        """True if the label of a column that names no side is one of the two languages."""
        found = {code for code in self._languages(labels) if self._are([label], [code])}
        if len(self._sides | found) > 1:
            raise UserError(
                f"{self._reading.table_file}, line {line}: the language column holds both languages, so the direction "
                "varies; call that column source_language or target_language"
            )
        self._sides |= found
        return bool(found) or self._reading.any_languages

    def finish(self) -> None:
        """Refuse a table of which no row was kept."""
        if self._others and not self._kept:
            raise UserError(
                f"{self._reading.table_file} has no row in {' and '.join(self._reading.languages)} "
                f"(it has: {', '.join(sorted(self._others))}); check the languages"
            )
