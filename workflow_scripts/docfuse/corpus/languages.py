"""Language codes and names, as people write them."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

_TOKENISERS = {
    "zh": ("zh", "zho", "chi", "cmn", "chinese"),
    "ja-mecab": ("ja", "jpn", "japanese"),
    "ko-mecab": ("ko", "kor", "korean"),
}


def primary(code: str) -> str:
    """The language part of a code: `de` for `de-DE` or `DE_at`."""
    return re.split("[-_]", code.strip().lower())[0]


def english_name(code: str) -> str | None:
    from babel import Locale  # only tables, TMX and discourse metrics need it

    return Locale("en").languages.get(_standard(code))


def _standard(code: str) -> str:
    from babel.core import get_global

    return primary(get_global("language_aliases").get(primary(code), code))


def bleu_tokeniser(code: str) -> str | None:
    """The name of sacreBLEU's own tokeniser for Chinese, Japanese or Korean, and None for any other language."""
    return next((name for name, codes in _TOKENISERS.items() if primary(code) in codes), None)


class Variant(NamedTuple):
    """A language as it is written somewhere. The script and the region are empty where they are left open."""

    language: str
    script: str = ""
    region: str = ""

    def contradicts(self, other: "Variant") -> bool:
        return any(mine and theirs and mine != theirs for mine, theirs in zip(self, other, strict=True))


@lru_cache(4096)
def variant_of(label: str, wanted: tuple[str, ...]) -> Variant | None:
    """What a label such as `de`, `pt-BR`, `zho_Hant`, `Deutsch` or `Portuguese (Brazil)` names, if it is a language."""
    from babel.core import get_global

    name, _, remark = label.strip().casefold().partition("(")
    code = _names(wanted).get(name := name.strip(), name).lower()
    if not (re.fullmatch(r"[a-z]{2,3}([-_]([a-z]{2}|[a-z]{4}|\d{3}))*", code) and english_name(code)):
        return None
    if remark and not remark.endswith(")"):
        return None
    tags = re.split("[-_]", code)[1:] + [_tags().get(part.strip(), "") for part in remark[:-1].split(",")]
    script = next((tag.title() for tag in tags if len(tag) == 4), "")
    region = next((tag.upper() for tag in tags if len(tag) in (2, 3)), "")
    language, likely = _standard(code), get_global("likely_subtags")
    if region and not script:  # zh-TW is written in Hant, and zh-CN in Hans
        script = (likely.get(f"{language}_{region}") or likely.get(language) or "_").split("_")[1]
    return Variant(language, script, region)


def language_of(label: str, wanted: tuple[str, ...]) -> str | None:
    """The code for a label such as `de`, `de-DE`, `deu`, `German` or `Deutsch`, if it names a language."""
    return variant.language if (variant := variant_of(label, wanted)) else None


@lru_cache(4096)
def _fit(label: str, code: str, wanted: tuple[str, ...]) -> int:
    """3 if the label names just what `code` does, 2 if they share a script, 1 if one is more general, and else 0."""
    found, asked = variant_of(label, wanted), variant_of(code, wanted) or Variant(_standard(code))
    if found == asked or label.strip().casefold().replace("_", "-") == code.casefold().replace("_", "-"):
        return 3
    if not found or found.contradicts(asked) or len(set(map(primary, wanted))) == 1:
        return 0
    return 2 if found.script and asked.script else 1


def same_language(label: str, code: str, wanted: tuple[str, ...]) -> bool:
    """True if the label names the language `code`, and no other region or script of it than `code` does.

    If both wanted languages are variants of one language, only the exact variant matches.
    """
    return _fit(label, code, wanted) > 0


def closest(labels: Iterable[str], code: str, wanted: tuple[str, ...]) -> list[str]:
    """The labels that name the language `code` most exactly. `pt` gets both of `pt-PT` and `pt-BR`."""
    fits = {label: _fit(label, code, wanted) for label in labels}
    return [label for label, fit in fits.items() if fit == max(1, *fits.values())]


@cache
def _names(languages: tuple[str, ...]) -> dict[str, str]:
    """Map the names of languages, in English and in each of the given languages, to their codes."""
    from babel import Locale, localedata

    locales = [Locale(code) for code in (*map(_standard, languages), "en") if localedata.exists(code)]
    names = ((code, name) for each in locales for code, name in each.languages.items())
    return {name.casefold(): code for code, name in names if len(primary(code)) == 2}


@cache
def _tags() -> dict[str, str]:
    """Map the regions' codes, and the English names of regions and scripts, to their tags."""
    from babel import Locale

    english = Locale("en")
    names = {name.casefold(): str(tag) for tag, name in (*english.scripts.items(), *english.territories.items())}
    return names | {tag.lower(): tag for tag in map(str, english.territories)}
