"""Connects revision to a loaded system: its TM drafts, and its models become the judges."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from docfuse.files import write_json
from docfuse.methods.revision import Revision, contrastive, gate
from docfuse.methods.revision.drafting import Drafter, draft_documents
from docfuse.methods.revision.fitting import fit
from docfuse.methods.revision.judges import MaskedJudge, SystemJudge, TranslationJudge
from docfuse.methods.revision.language import Language, language_of
from docfuse.methods.revision.questions import Judge, Question
from docfuse.methods.revision.reviser import Reviser
from docfuse.methods.running import LoadedSystem, Translator
from docfuse.search.requests import Request, Translation, chunks
from docfuse.search.settings import Context
from docfuse.search.system import assemble
from docfuse.testsets.passages import Passage


def judges_of(method: Revision, system: LoadedSystem) -> dict[str, Judge]:
    """With `scales`, the fused system judges in the document LM's place."""
    judges: dict[str, Judge] = {}
    if method.tm_judges:
        tm = system.ensemble.only("tm")
        judges[gate.TM] = SystemJudge(assemble(tm, None)) if tm.context("tm") else TranslationJudge(tm)
    if masked_lm := system.helpers.get("masked_lm"):
        judges[gate.MASKED_LM] = MaskedJudge(masked_lm)
    if "lm" in system.ensemble.kinds:
        scales = system.setup.scales
        models = system.ensemble if scales else system.ensemble.only("lm")
        judges[gate.DOCUMENT_LM] = SystemJudge(assemble(models, scales))
    return judges


def translate(method: Revision, translator: Translator, requests: Iterable[Request]) -> Iterator[list[Translation]]:
    language, reviser = _language(method, translator.loaded), _reviser(method, translator.loaded)
    decode, limits = translator.models.vocabulary.decode, translator.settings.context
    sentences = min(most for most in (method.sentences, limits.source, limits.target) if most is not None)
    for chunk in chunks(requests):
        texts = [replace(r, given=[each if isinstance(each, str) else decode(each) for each in r.given]) for r in chunk]
        documents = reviser.revise(draft_documents(texts, _drafter(translator), language, sentences))
        for request, document in zip(chunk, documents, strict=True):
            yield list(document[request.context :])


def contrast(method: Revision, system: LoadedSystem, items: Sequence[Passage], limits: Context) -> list[list[float]]:
    source, target = (method.sentences if limit is None else limit for limit in (limits.source, limits.target))
    questions = [Question.of(item).with_context(method.sentences) for item in items]
    limited = [replace(q.with_context(source), target_context=q.with_context(target).target_context) for q in questions]
    reviser = _reviser(method, system)
    return contrastive.contrast(reviser.judges, reviser.gates.contrast, _language(method, system), limited)


def tune(method: Revision, translator: Translator, sets: Mapping[str, list[Passage]], folder: Path) -> None:
    system, passages = translator.loaded, [passage for passages in sets.values() for passage in passages]
    weights = fit(
        passages, _drafter(translator), judges_of(method, system), _language(method, system), method.sentences
    )
    about = f"Fitted on {', '.join(f'{name} ({len(own)} passages)' for name, own in sets.items())}. {weights.about}"
    write_json(folder / gate.WEIGHTS_FILE, weights.model_copy(update={"about": about}).model_dump())


def _language(method: Revision, system: LoadedSystem) -> Language:
    return language_of(system.setup.languages, method.language_file)


def _reviser(method: Revision, system: LoadedSystem) -> Reviser:
    judges = judges_of(method, system)
    return Reviser(judges, gate.read_weights(system.setup.weights).of(judges), method.caution)


def _drafter(translator: Translator) -> Drafter:
    return lambda sources: [lines[0] for lines in translator.drafts(Request([source]) for source in sources)]
