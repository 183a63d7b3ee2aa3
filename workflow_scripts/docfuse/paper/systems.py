"""The systems of the paper, as data. A config can add more in the same form."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, PositiveInt, model_validator

from docfuse.methods import AnyMethod, default_method
from docfuse.methods.doc_repair import DocRepair
from docfuse.methods.noisy_channel import NoisyChannel
from docfuse.methods.pronoun_reranking import PronounReranking
from docfuse.models.manifest import CACHE
from docfuse.records import Record
from docfuse.search.settings import Context
from docfuse.tuning.choices import Choice, GridChoice, LearnedChoice, MergingChoice, OnTheFlyChoice, weighted_models


class SystemRecord(Record):
    """One row of a table: which models translate, by which method, and how their scales are chosen."""

    label: str = ""
    parallel: str = "sent"
    """How tables describe its parallel data."""
    mono: str = "doc"
    """How tables describe its monolingual data."""
    baseline: str | None = "baseline"
    """The system that it is tested against."""
    method: AnyMethod = default_method(has_scales=False)
    """A name, or `kind` with the method's settings. By default `fusion` if there are `scales`, and else `plain`."""
    tm: str | None = "tm"
    lm: str | None = None
    """A model, or `cache`."""
    ilm: str | None = None
    """A model, `no-context` or `zero`."""
    scales: Annotated[Choice, Field(discriminator="kind")] | None = None
    beam: PositiveInt | None = None
    """Replaces the beam sizes of `decoding` and `tuning`."""
    context: Context = Context()
    translations: dict[str, dict[str, Path]] | None = None
    """Outside translations to score instead, by task and test set: one line for each scored sentence."""

    @model_validator(mode="before")
    @classmethod
    def _choose_method(cls, given: Any) -> Any:
        if not isinstance(given, dict) or given.get("method"):
            return given
        return given | {"method": default_method(has_scales=bool(given.get("scales")))}

    @model_validator(mode="after")
    def _is_coherent(self) -> "SystemRecord":
        parts = {name for name in ("tm", "lm", "ilm", "scales") if getattr(self, name)}
        if self.translations is not None:
            if parts - {"tm"} or "lm" in self.method.needs:
                raise ValueError("a system with `translations` takes no models or scales")
            return self
        self.method.check(parts | ({"context.strategy"} if self.context.strategy else set()))
        if missing := weighted_models(self.scales) - parts:
            raise ValueError(f"its `scales` weight a model that is missing; name an `{max(missing)}`")
        if self.ilm and (not self.lm or (self.tm and not self.scales)):
            raise ValueError("an `ilm` is subtracted in fusion, so name an `lm` and give `scales`")
        if self.lm == CACHE and self.ilm in (None, "no-context"):
            raise ValueError("the cache LM builds on an `ilm`: `zero`, or a model")
        return self

    def model_names(self) -> list[str]:
        """Every model that the system runs, and any estimate that stands in for one."""
        names = (self.tm, self.lm, self.ilm, *self.method.helper_names().values())
        return [name for name in names if name and self.translations is None]


def _fused(label: str, scales: Choice, ilm: str | None = "ilm", **others: Any) -> SystemRecord:
    return SystemRecord(label=label, lm="lm", ilm=ilm, scales=scales, **others)


_BT: dict[str, Any] = {"tm": "tm_bt", "ilm": "ilm_bt", "baseline": "bt"}
_DOC: dict[str, Any] = {"tm": "tm_doc", "parallel": "doc", "baseline": "doc_baseline"}
_LLM_VOCABULARY: dict[str, Any] = {"tm": "tm_llm", "beam": 4, "baseline": "baseline_llama_vocab"}


def _reranking_pronouns(**others: Any) -> SystemRecord:
    return SystemRecord(label="LM: re-rank pronouns", lm="lm", method=PronounReranking(), **others)


def _in_llm_vocabulary(label: str, lm: str, scales: Choice) -> SystemRecord:
    return SystemRecord(label=label, lm=lm, ilm="ilm_llm", scales=scales, **_LLM_VOCABULARY)


PAPER_SYSTEMS = {
    "baseline": SystemRecord(label="baseline", mono="none", baseline=None),
    "no_lm": SystemRecord(label="control: tuned TM scale, no LM", mono="none", scales=GridChoice()),
    "lm_pmi": _fused("LM minus LM without context", GridChoice(), "no-context"),
    "lm_merging_module": _fused("merging module (approximation)", MergingChoice(), "no-context"),
    "lm_static": _fused("LM: static", GridChoice()),
    "lm_on_the_fly": _fused("LM: on-the-fly", OnTheFlyChoice()),
    "lm_learned": _fused("LM: learned", LearnedChoice()),
    "lm_rerank_pronouns": _reranking_pronouns(),
    "bt": SystemRecord(label="back-translation", tm="tm_bt"),
    "bt+lm_static": _fused("+ LM: static", GridChoice(), **_BT),
    "bt+lm_on_the_fly": _fused("+ LM: on-the-fly", OnTheFlyChoice(), **_BT),
    "bt+lm_learned": _fused("+ LM: learned", LearnedChoice(), **_BT),
    "doc_baseline": SystemRecord(label="document-level baseline", parallel="doc", mono="none", tm="tm_doc"),
    "doc_lm_static": _fused("LM: static", GridChoice(), **_DOC),
    "doc_lm_on_the_fly": _fused("LM: on-the-fly", OnTheFlyChoice(), **_DOC),
    "doc_lm_learned": _fused("LM: learned", LearnedChoice(), **_DOC),
    "doc_lm_rerank_pronouns": _reranking_pronouns(**_DOC),
    "doc_bt": SystemRecord(label="back-translation", parallel="doc", baseline="doc_baseline", tm="tm_doc_bt"),
    "lm_static_restricted": _fused("static, restricted", GridChoice(restricted=True)),
    "lm_on_the_fly_unrestricted": _fused("on-the-fly, unrestricted", OnTheFlyChoice(restricted=False)),
    "lm_learned_unrestricted": _fused("learned, unrestricted", LearnedChoice(restricted=False)),
    "lm_learned_agnostic_valid": _fused("one scale, learned on valid", LearnedChoice(per_subword=False, data="valid")),
    "lm_learned_agnostic_synthetic": _fused("one scale, learned on synthetic", LearnedChoice(per_subword=False)),
    "lm_learned_subword_valid": _fused("per subword, learned on valid", LearnedChoice(data="valid")),
    "lm_shallow_fusion": _fused("LM, nothing subtracted", GridChoice(), None),
    "lm_static_ilm_h0": _fused("LM minus ILM: h = 0", GridChoice(), "zero"),
    "lm_static_ilm_mini_self_attention": _fused("LM minus ILM: mini self-attention", GridChoice(), "ilm_mini"),
    "bt_sentences": SystemRecord(label="back-translated sentences", mono="sent", tm="tm_bt_sentences"),
    "bt_no_pseudo_documents": SystemRecord(label="back-translated documents", tm="tm_bt_no_pseudo_documents"),
    "sentence_lm_on_parallel": SystemRecord(
        label="parallel data", mono="none", baseline=None, tm=None, lm="lm_on_parallel"
    ),
    "sentence_lm_on_mono": SystemRecord(
        label="monolingual data",
        parallel="-",
        mono="sent",
        baseline="sentence_lm_on_parallel",
        tm=None,
        lm="lm_on_mono",
    ),
}
LLM_SYSTEMS = {
    "small_lm_alone": SystemRecord(label="small LM", parallel="-", baseline=None, tm=None, lm="lm_llm"),
    "llama_alone": SystemRecord(label="large LM", parallel="-", baseline="small_lm_alone", tm=None, lm="llm"),
    "baseline_llama_vocab": SystemRecord(label="baseline", mono="none", baseline=None, tm="tm_llm", beam=4),
    "small_lm_static": _in_llm_vocabulary("small LM: static", "lm_llm", GridChoice()),
    "small_lm_on_the_fly": _in_llm_vocabulary("small LM: on-the-fly", "lm_llm", OnTheFlyChoice()),
    "llama_static": _in_llm_vocabulary("large LM: static", "llm", GridChoice()),
    "llama_on_the_fly": _in_llm_vocabulary("large LM: on-the-fly", "llm", OnTheFlyChoice()),
}
"""The systems of section 6.4.4. They keep the paper's names, whichever large LM is used."""


def _searched(name: str, label: str, **context: Any) -> SystemRecord:
    return PAPER_SYSTEMS[name].model_copy(update={"label": label, "baseline": name, "context": Context(**context)})


SURVEY_SYSTEMS = {
    "noisy_channel": SystemRecord(label="noisy-channel re-ranking", lm="lm", method=NoisyChannel()),
    "doc_repair": SystemRecord(label="DocRepair", method=DocRepair()),
    "cache_lm": SystemRecord(label="cache LM", mono="none", lm="cache", ilm="zero", scales=GridChoice(restricted=True)),
    "lm_one_sentence": _searched("lm_on_the_fly", "one sentence of context", target=1),
    "lm_last_sentence": _searched("lm_on_the_fly", "last sentence", strategy="last-sentence"),
    "lm_full_segment": _searched("lm_on_the_fly", "full segment", strategy="full-segment"),
    "lm_reference": _searched("lm_on_the_fly", "reference context", strategy="reference"),
    "doc_one_sentence": _searched("doc_baseline", "one sentence of context", source=1, target=1),
    "doc_own_output": _searched("doc_baseline", "own output", strategy="own-output"),
    "doc_full_segment": _searched("doc_baseline", "full segment", strategy="full-segment"),
    "doc_reference": _searched("doc_baseline", "reference context", strategy="reference"),
}
"""The rival methods and context strategies of Abdul Rauf & Yvon's survey."""
SYSTEMS = PAPER_SYSTEMS | LLM_SYSTEMS | SURVEY_SYSTEMS
