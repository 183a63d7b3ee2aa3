"""All the sites of a draft, and the versions of the sentence that judges compare at one of them."""

from collections.abc import Sequence

from docfuse.methods.revision.language import Language
from docfuse.methods.revision.people import person_sites
from docfuse.methods.revision.pronouns import pronoun_sites
from docfuse.methods.revision.sites import Edit, Site, edited, tokens_of

_WORDS_AFTER = 12  # judges read no further beyond a site


def find_sites(language: Language, source: str, source_context: Sequence[str], draft: str) -> list[Site]:
    """From left to right. Of two that overlap, only the first is kept."""
    found = [*pronoun_sites(language, source, draft), *person_sites(language, source, source_context, draft)]
    sites: list[Site] = []
    for site in sorted(found, key=lambda site: site.start):
        if not sites or sites[-1].end <= site.start:
            sites.append(site)
    return sites


def versions(draft: str, made: Sequence[Edit], site: Site, later: Sequence[Site]) -> tuple[str, ...]:
    """The sentence with the edits `made` so far and each of the site's variants.

    It is cut before the next site of the same kind, since that still has the draft's gender and would vouch for it.
    """
    ends = [other.start for other in later if other.kind == site.kind]
    ends += [site.end + token.start for token in tokens_of(draft[site.end :])[_WORDS_AFTER:]]
    text = draft[: min(ends, default=len(draft))].rstrip()
    return tuple(edited(text, [*made, *variant.edits]) for variant in site.variants)
