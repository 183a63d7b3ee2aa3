"""Language codes and names, as people write them."""

import re
from functools import cache


def primary(code: str) -> str:
    """The language part of a code: `de` for `de-DE` or `DE_at`."""
    return re.split("[-_]", code.strip().lower())[0]


def english_name(code: str) -> str | None:
    from babel import Locale  # only tables, TMX and discourse metrics need it

    return Locale("en").languages.get(_standard(code))


def _standard(code: str) -> str:
    from babel.core import get_global

    return primary(get_global("language_aliases").get(primary(code), code))


def language_of(label: str, wanted: tuple[str, ...]) -> str | None:
    """The code for a label such as `de`, `de-DE`, `deu`, `German` or `Deutsch`, if it names a language."""
    label = re.sub(r"\s*\(.*\)$", "", label.strip().casefold())
    if named := _names(wanted).get(label):
        return named
    is_code = re.fullmatch(r"[a-z]{2,3}([-_]([a-z]{2}|[a-z]{4}|\d{3}))*", label) and english_name(label)
    return _standard(label) if is_code else None


def same_language(label: str, code: str, wanted: tuple[str, ...]) -> bool:
    """True if the label names the language `code`.

    If both wanted languages are variants of one language, only the exact code matches.
    """
    if label.strip().casefold().replace("_", "-") == code.casefold().replace("_", "-"):
        return True
    return len(set(map(primary, wanted))) > 1 and language_of(label, wanted) == _standard(code)


@cache
def _names(languages: tuple[str, ...]) -> dict[str, str]:
    """Map the names of languages, in English and in each of the given languages, to their codes."""
    from babel import Locale, localedata

    locales = [Locale(code) for code in (*map(_standard, languages), "en") if localedata.exists(code)]
    return {name.casefold(): code for each in locales for code, name in each.languages.items() if len(code) == 2}
