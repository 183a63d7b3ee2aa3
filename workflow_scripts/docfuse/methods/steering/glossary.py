"""Getting a glossary's terms into the sentences whose drafts lack them.

The TM first gets the source with the target terms written into it, and often just copies them. If it does not, a
constrained search makes it write them.
"""

import re
from collections.abc import Iterable, Mapping, Sequence

from docfuse.methods.revision.lexicon import if_available
from docfuse.methods.revision.sites import Edit, edited
from docfuse.methods.steering.language import FORMAL, language_of
from docfuse.methods.steering.lines import Document, Line
from docfuse.methods.steering.redrafting import Redrafter
from docfuse.methods.steering.terms import Glossary, Match, words_of

_MORE_COPIED = 2  # words; a source in two languages can make the TM copy it instead of translating it


class TermSetter:
    def __init__(self, terms: Mapping[str, str], languages: tuple[str, str], redrafter: Redrafter) -> None:
        self._lexicon, self._language = if_available(languages[0]), language_of(languages)
        self._glossary, self._redrafter, self._uses = Glossary(terms, self._lexicon), redrafter, redrafter.uses

    def use_terms(self, documents: Iterable[Document]) -> None:
        """Get the glossary's terms into every line that may be changed, or else warn of them."""
        lines = []
        for document in documents:
            glossary = Glossary(document.terms, self._lexicon) if document.terms else self._glossary
            for line in document.lines:
                line.terms = glossary.find(line.source)
            lines += [line for line in document.lines if not line.is_fixed and self._lacking(line, line.text)]
        for line, text in self._redrafter.likeliest(self._candidates(lines)).items():
            line.rewrite("glossary", self._parted(line, text))
            lacking = dict.fromkeys((match.target, match.source) for match in self._lacking(line, line.text))
            line.warnings += [f"the glossary's '{target}' could not be used for '{term}'" for target, term in lacking]

    def _candidates(self, lines: Sequence[Line]) -> dict[Line, list[str]]:
        """Each line's translations that lack the fewest terms, at most one from each kind of search.

        A verb that is written into the source often stays where it stood, so it is also searched for without that.
        """
        lacking = {line: self._lacking(line, line.text) for line in lines}
        plain = {line: [match for match in lacking[line] if _is_plain(line, match)] for line in lines}
        sources, found = {line: _with_terms(line, plain[line]) for line in lines}, {line: [line.text] for line in lines}
        whole = {line: sources[line] for line in lines if plain[line] == lacking[line]}
        for line, (text, *_) in self._redrafter.search(whole, {}).items():
            if _copied(line.source, text) > _copied(line.source, line.text) + _MORE_COPIED:
                sources[line] = line.source
            else:
                found[line].append(text)
        verbs = {line: line.source for line in lines if any(self._is_verb(match.target) for match in lacking[line])}
        failed = {line: sources[line] for line in lines if self._lacking(line, found[line][-1])}
        last_resort = {}
        for line, text in self._constrained(failed | verbs).items():
            source = _with_terms(line, lacking[line])
            if _is_padded(line, text) and source != (failed | verbs)[line]:
                last_resort[line] = source
            else:
                found[line].append(text)
        for line, text in self._constrained(last_resort).items():
            found[line].append(text)
        return {line: self._fullest(line, texts) for line, texts in found.items()}

    def _constrained(self, sources: Mapping[Line, str]) -> dict[Line, str]:
        found = self._redrafter.search(sources, {line: [match.target for match in line.terms] for line in sources})
        return {line: self._fullest(line, texts)[0] for line, texts in found.items() if texts}

    def _fullest(self, line: Line, texts: Sequence[str]) -> list[str]:
        """The texts that lack the fewest terms. The draft is kept, alone, if no other text does better."""
        counts = {text: len(self._lacking(line, text)) for text in texts}
        fullest = [text for text, count in counts.items() if count == min(counts.values())]
        return [line.text] if line.text in fullest else fullest

    def _is_verb(self, term: str) -> bool:
        return bool(self._language and term.islower() and " " not in term and self._language.is_verb(term))

    def _parted(self, line: Line, text: str) -> str:
        """The search writes a separable verb as one word. In an imperative its prefix must go to the clause's end."""
        if not self._language:
            return text
        subject, conjunctions = self._language.subject[FORMAL], "|".join(self._language.conjunctions)
        for parts in (parts for match in line.terms if len(parts := self._uses.parts(match.target)) == 2):
            clause = rf"\b((?i:{''.join(parts)}))( {subject}\b.*?)(?=[,;:.!?](?:\s|$)| (?:{conjunctions}) |$)"
            for found in reversed(list(re.finditer(clause, text))):
                verb = parts[1].capitalize() if found[1].istitle() else parts[1]
                text = edited(text, [Edit(*found.span(), f"{verb}{found[2]} {parts[0]}")])
        return text

    def _lacking(self, line: Line, text: str) -> list[Match]:
        """The line's terms that a text does not use."""
        return [match for match in line.terms if not self._uses(match.target, text)]


def _with_terms(line: Line, matches: Iterable[Match]) -> str:
    """The source with some target terms written in, which also shows a constrained search where they belong."""
    return edited(line.source, [Edit(match.start, match.end, match.target) for match in matches])


def _is_padded(line: Line, text: str) -> bool:
    """True if the search seems to have added the terms to a translation, instead of using them in it."""
    return len(text.split()) - len(line.text.split()) > sum(len(match.target.split()) for match in line.terms)


def _is_plain(line: Line, match: Match) -> bool:
    """False for an inflected term, which would lose its number or tense if its translation took its place."""
    return words_of(line.source[match.start : match.end].lower()) == words_of(match.source.lower())


def _copied(source: str, text: str) -> int:
    """How many of a translation's words are the source's."""
    known = set(words_of(source.lower()))
    return sum(word in known for word in words_of(text.lower()) if word.isalpha())
