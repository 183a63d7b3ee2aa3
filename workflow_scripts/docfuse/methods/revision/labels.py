"""Reading from a reference which gender is right at a site of a draft."""

from collections.abc import Sequence

from docfuse.methods.revision.language import Language
from docfuse.methods.revision.pronouns import pronoun_sites
from docfuse.methods.revision.sites import Site, tokens_of


def right_variants(language: Language, site: Site, source: str, reference: str, wrong: Sequence[str]) -> list[int]:
    """The places of the variants that have the reference's gender; none if the reference does not show it."""
    genders = _of_pronoun(language, site, source, reference) if site.kind == "pronoun" else None
    if genders is None:
        genders = _of_words(site, reference, wrong)
    places = [place for place, variant in enumerate(site.variants) if variant.genders & genders]
    return places[:1] if 0 in places else places


def _of_pronoun(language: Language, site: Site, source: str, reference: str) -> frozenset[str]:
    """Where the reference does without a pronoun, the one for no noun is right."""
    for own in pronoun_sites(language, source, reference):
        if own.source_place == site.source_place:
            return own.variants[0].genders
    words = _words(reference)
    if any(variant.word in words for variant in site.variants if not variant.features["unmarked"]):
        return frozenset()
    return site.variants[0].genders if site.variants[0].features["unmarked"] else frozenset()


def _of_words(site: Site, reference: str, wrong: Sequence[str]) -> frozenset[str]:
    """The one gender whose word the reference has, or else the one whose word its wrong versions lack."""
    every = {variant.genders for variant in site.variants}
    right, flipped = _words(reference), _words(" ".join(wrong))
    shown = {variant.genders for variant in site.variants if variant.word in right}
    if len(shown) != 1:
        shown = every - {variant.genders for variant in site.variants if variant.word in flipped - right}
    return shown.pop() if len(shown) == 1 else frozenset()


def _words(text: str) -> set[str]:
    return {token.lower for token in tokens_of(text)}
