"""What is tried when a translation fails its checks, and how it is mended if nothing passes."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from docfuse.methods.running import Translator
from docfuse.search.requests import Request, Translation
from docfuse.translation import checks
from docfuse.translation.alphabet import Alphabet
from docfuse.translation.cutting import clauses
from docfuse.translation.masking import STYLES, Masked, mask

_LEAST_BEAM = 4
_ADDRESS = re.compile(r"^-|^[^`<]*[/@]")


@dataclass(frozen=True)
class Attempt:
    masked: Masked
    translation: Translation
    before: Request
    """The sentence's context, as a request that has nothing to translate yet."""
    growth: float
    """How much longer than its source a translation usually is."""
    is_approved: bool = False
    """An approved translation is not tried again, and has a fault only if a placeholder is missing from it."""

    @cached_property
    def faults(self) -> list[checks.Fault]:
        found = checks.faults(self.masked, self.translation.text, self.growth)
        return [fault for fault in found if fault[0] == checks.PLACEHOLDERS] if self.is_approved else found

    def has(self, kind: str) -> bool:
        return any(own == kind for own, _ in self.faults)

    def request(self, *sentences: str) -> Request:
        return replace(self.before, source=[*self.before.source, *sentences])


Tried = Iterator[tuple[int, Attempt]]
"""Further attempts, each with the number of the sentence that it is for."""


class Repairer:
    def __init__(self, translator: Translator, alphabet: Alphabet) -> None:
        self._first, self._alphabet = translator, alphabet

    @cached_property
    def _translator(self) -> Translator:
        """Unlike the first translator, it keeps every hypothesis and reports no progress."""
        settings = self._first.settings
        settings = settings.model_copy(update={"beam": max(settings.beam, _LEAST_BEAM)})
        return Translator(self._first.system, settings, self._first.batch_size, keeps_all=True)

    def repair(self, attempts: Sequence[Attempt]) -> list[Attempt]:
        """For each sentence, the first attempt that passes the checks, or else the one with the fewest faults."""
        best = list(attempts)
        restyled = [partial(self._restyled, style) for style in range(1, STYLES)]
        remedies: list[Callable[[dict[int, Attempt]], Tried]] = [
            self._as_sentence,
            *restyled,
            self._in_clauses,
            self._other_hypotheses,
        ]
        for remedy in remedies:
            if failed := {n: attempts[n] for n, each in enumerate(best) if each.faults and not each.is_approved}:
                for number, attempt in remedy(failed):
                    best[number] = min(best[number], attempt, key=_badness)
        return best

    def _as_sentence(self, failed: dict[int, Attempt]) -> Tried:
        """With a capital and a full stop, since a model tends to copy what does not look like a sentence."""
        copied = {number: each for number, each in failed.items() if each.has(checks.COPY)}
        sources = {number: each.masked.text for number, each in copied.items()}
        stops = {number: "." * source[-1].isalnum() for number, source in sources.items()}
        requests = [copied[n].request(source[0].upper() + source[1:] + stops[n]) for n, source in sources.items()]
        for number, (found,) in zip(copied, self._translator.sentences(requests), strict=True):
            text = found.text.removesuffix(stops[number])
            yield number, replace(copied[number], translation=Translation(text, warnings=found.warnings))

    def _restyled(self, style: int, failed: dict[int, Attempt]) -> Tried:
        """With other stand-ins, and with the numbers hidden too."""
        masks = {number: mask(each.masked.sentence, self._alphabet.plainer, style) for number, each in failed.items()}
        masks = {number: masked for number, masked in masks.items() if masked.text != failed[number].masked.text}
        results = self._translator.sentences([failed[number].request(each.text) for number, each in masks.items()])
        for (number, masked), (translation,) in zip(masks.items(), results, strict=True):
            yield number, replace(failed[number], masked=masked, translation=translation)

    def _in_clauses(self, failed: dict[int, Attempt]) -> Tried:
        """Clause by clause, so that none can be left out."""
        cut = {number: own for number, each in failed.items() if len(own := clauses(each.masked.text)) > 1}
        results = self._translator.sentences([failed[number].request(*parts) for number, parts in cut.items()])
        for (number, sources), parts in zip(cut.items(), results, strict=True):
            text = " ".join(map(_ending_like, sources[:-1], (part.text for part in parts))) + f" {parts[-1].text}"
            warnings = [warning for part in parts for warning in part.warnings]
            yield number, replace(failed[number], translation=Translation(text, warnings=warnings))

    def _other_hypotheses(self, failed: dict[int, Attempt]) -> Tried:
        """The search's best hypothesis that passes. It is steered and revised, as the first was."""
        translator, method = self._translator, self._translator.method
        if method.drafts_first and not method.takes_drafts:  # a hypothesis cannot be handed to such a method
            return
        requests = {number: each.request(each.masked.text) for number, each in failed.items()}
        passing = {}
        for number, (found,) in zip(requests, translator.first_pass(list(requests.values())), strict=True):
            searches = found.searches if len(found.searches) == 1 else ()
            others = ([search._replace(best=each)] for search in searches for each in search.best.alternatives)
            attempts = (replace(failed[number], translation=Translation(translator.text(each))) for each in others)
            if best := next((each for each in attempts if not each.faults), None):
                passing[number] = best.translation
        asked = [requests[number] for number in passing]
        results = translator.steered(asked, [[each] for each in passing.values()])
        if method.takes_drafts:
            pairs = zip(asked, results, strict=True)
            results = list(translator.unsteered([replace(r, drafts=[*[""] * r.context, t.text]) for r, (t,) in pairs]))
        for number, (translation,) in zip(passing, results, strict=True):
            yield number, replace(failed[number], translation=translation)


def _ending_like(source: str, translation: str) -> str:
    """A model ends a clause with a full stop, as if it were a sentence."""
    return translation.rstrip(".,;:") + source[-1] if source[-1] in ",;:" else translation


def _badness(attempt: Attempt) -> tuple[bool, int]:
    """A changed number is the worst fault, since it cannot be mended."""
    return attempt.has(checks.NUMBERS), len(attempt.faults)


def mended(attempt: Attempt) -> str:
    """The translation with its loop cut short, and with each stand-in exactly once."""
    masked, text = attempt.masked, attempt.translation.text
    for each in masked.stand_ins:
        is_address = each.place is not None and _ADDRESS.search(masked.sentence.marks[each.place].text)
        if is_address and f"{each.word}-" not in masked.text:  # a compound would become part of the address
            text = re.sub(rf"({each.pattern.pattern})-(?=\w)", r"\1 ", text)
    if not attempt.faults:
        return text
    allowed = checks.repeats(masked.text)[0]
    while attempt.has(checks.LOOPS) and len(ends := checks.repeats(text)[1]) > max(allowed, 2):
        text = text[: ends[allowed - 1]] + text[ends[-1] :]
    for each in masked.stand_ins:
        if len(each.altered.findall(text)) > len(each.pattern.findall(text)):
            text = each.altered.sub(f" {each.word} ", text)
        if found := each.pattern.search(text):
            text = text[: found.end()] + each.pattern.sub("", text[found.end() :])
    words = text.split()
    for each in masked.stand_ins if words else ():
        if not each.pattern.search(text) and (source := each.pattern.search(masked.text)):
            words.insert(round(len(words) * source.start() / len(masked.text)), each.word)
    return " ".join(words) or masked.text
