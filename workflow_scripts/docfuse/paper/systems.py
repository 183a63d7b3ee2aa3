"""The systems of the paper, as data. A config can add more in the same form."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, PositiveInt, model_validator

from docfuse.records import Record
from docfuse.search.settings import Context, Parameter, Point, StaticScales


class GridSearch(Record):
    kind: Literal["grid"] = "grid"
    restricted: bool = False
    points: list[Point] | None = Field(default=None, min_length=1)
    """The scales to try, in place of those of `tuning`."""
    testset: str = "valid"
    metric: Literal["bleu", "contrastive_acc"] = "bleu"


class OnTheFly(Record):
    kind: Literal["on-the-fly"] = "on-the-fly"
    restricted: bool = True


class Learned(Record):
    kind: Literal["learned"] = "learned"
    restricted: bool = True
    per_subword: bool = True
    data: Literal["synthetic", "valid"] = "synthetic"


class Merging(Record):
    kind: Literal["merging"] = "merging"


class Custom(Record):
    kind: Literal["custom"] = "custom"
    file: Path
    name: str
    """A subclass of `docfuse.api.FusionRule` in that file."""
    parameters: dict[str, Annotated[list[Parameter], Field(min_length=1)]] = {}
    """The values to try for each of its arguments."""


class NoisyChannel(Record):
    kind: Literal["noisy-channel"] = "noisy-channel"
    backward: str = "backward"


Method = Annotated[
    StaticScales | GridSearch | OnTheFly | Learned | Merging | Custom | NoisyChannel, Field(discriminator="kind")
]


class SystemRecord(Record):
    label: str = ""
    parallel: str = "sent"
    mono: str = "doc"
    """These two describe its data in tables."""
    baseline: str | None = "baseline"
    """The system that it is tested against."""
    tm: str | None = "tm"
    lm: str | None = None
    """A model, or `cache`."""
    ilm: str | None = None
    """A model, `no-context` or `zero`."""
    scales: Method | None = None
    rerank_pronouns: bool = False
    """The TM translates alone. Its pronouns are then chosen by the LM, or with `scales` by the fused system."""
    rerank: bool = False
    """Apply the scales to the TM's n-best list, instead of inside the search."""
    beam: PositiveInt | None = None
    """In place of those of `decoding` and `tuning`."""
    context: Context = Context()
    repair: str | None = None
    """A model that rewrites the TM's translation, as `doc_repair` does."""
    translations: dict[str, dict[str, Path]] | None = None
    """Outside translations to score instead, by task and test set: one line for each scored sentence."""

    @model_validator(mode="after")
    def _is_coherent(self) -> "SystemRecord":
        if self.translations is not None:
            if self.lm or self.ilm or self.scales or self.rerank_pronouns:
                raise ValueError("a system with `translations` takes no models or scales")
        elif not (self.tm or self.lm) or (self.scales and not self.tm):
            raise ValueError("name a `tm`")
        elif not self.lm and (self.ilm or self.rerank_pronouns or self._fuses):
            raise ValueError("name an `lm`")
        elif self.rerank_pronouns and (self.rerank or not self.tm or (self.ilm and not self.scales)):
            raise ValueError("`rerank_pronouns` takes a `tm` and an `lm`, an `ilm` only with `scales`, and no `rerank`")
        elif self.tm and self.lm and not (self.scales or self.rerank_pronouns):
            raise ValueError("say how the LM is used: `scales` or `rerank_pronouns`")
        elif isinstance(self.scales, StaticScales) and self.scales.values[2] and not self.ilm:
            raise ValueError("the third scale needs an `ilm`")
        elif self.repair and (self.lm or self.scales):
            raise ValueError("`repair` takes a `tm`, and no `lm` or `scales`")
        elif isinstance(self.scales, NoisyChannel) and (self.ilm or self.rerank or self.rerank_pronouns):
            raise ValueError("noisy-channel re-ranking takes a `tm` and an `lm` alone")
        elif self.context.strategy and (self.repair or self.rerank_pronouns or isinstance(self.scales, NoisyChannel)):
            raise ValueError("a second pass has its own way through a document, and takes no `context.strategy`")
        elif self.lm == "cache" and self.ilm in (None, "no-context"):
            raise ValueError("the cache LM builds on an `ilm`: `zero`, or a model")
        elif self.rerank and not self.scales:
            raise ValueError("`rerank` needs `scales`")
        elif isinstance(self.scales, GridSearch) and self.scales.points:
            for place, role in ((1, "lm"), (2, "ilm")):
                if not getattr(self, role) and any(point[place] for point in self.scales.points):
                    raise ValueError(f"`points` weight a model that is missing; name an `{role}`")
        return self

    @property
    def _fuses(self) -> bool:
        if isinstance(self.scales, StaticScales):
            return any(self.scales.values[1:])
        return isinstance(self.scales, OnTheFly | Learned | Merging | NoisyChannel)


def _fused(label: str, scales: Method, ilm: str | None = "ilm", **others: Any) -> SystemRecord:
    return SystemRecord(label=label, lm="lm", ilm=ilm, scales=scales, **others)


_BT: dict[str, Any] = {"tm": "tm_bt", "ilm": "ilm_bt", "baseline": "bt"}
_DOC: dict[str, Any] = {"tm": "tm_doc", "parallel": "doc", "baseline": "doc_baseline"}
_LLM_VOCABULARY: dict[str, Any] = {"tm": "tm_llm", "beam": 4, "baseline": "baseline_llama_vocab"}


def _in_llm_vocabulary(label: str, lm: str, scales: Method) -> SystemRecord:
    return SystemRecord(label=label, lm=lm, ilm="ilm_llm", scales=scales, **_LLM_VOCABULARY)


PAPER_SYSTEMS = {
    "baseline": SystemRecord(label="baseline", mono="none", baseline=None),
    "no_lm": SystemRecord(label="control: tuned TM scale, no LM", mono="none", scales=GridSearch()),
    "lm_pmi": _fused("LM minus LM without context", GridSearch(), "no-context"),
    "lm_merging_module": _fused("merging module (approximation)", Merging(), "no-context"),
    "lm_static": _fused("LM: static", GridSearch()),
    "lm_on_the_fly": _fused("LM: on-the-fly", OnTheFly()),
    "lm_learned": _fused("LM: learned", Learned()),
    "lm_rerank_pronouns": SystemRecord(label="LM: re-rank pronouns", lm="lm", rerank_pronouns=True),
    "bt": SystemRecord(label="back-translation", tm="tm_bt"),
    "bt+lm_static": _fused("+ LM: static", GridSearch(), **_BT),
    "bt+lm_on_the_fly": _fused("+ LM: on-the-fly", OnTheFly(), **_BT),
    "bt+lm_learned": _fused("+ LM: learned", Learned(), **_BT),
    "doc_baseline": SystemRecord(label="document-level baseline", parallel="doc", mono="none", tm="tm_doc"),
    "doc_lm_static": _fused("LM: static", GridSearch(), **_DOC),
    "doc_lm_on_the_fly": _fused("LM: on-the-fly", OnTheFly(), **_DOC),
    "doc_lm_learned": _fused("LM: learned", Learned(), **_DOC),
    "doc_lm_rerank_pronouns": SystemRecord(label="LM: re-rank pronouns", lm="lm", rerank_pronouns=True, **_DOC),
    "doc_bt": SystemRecord(label="back-translation", parallel="doc", baseline="doc_baseline", tm="tm_doc_bt"),
    "lm_static_restricted": _fused("static, restricted", GridSearch(restricted=True)),
    "lm_on_the_fly_unrestricted": _fused("on-the-fly, unrestricted", OnTheFly(restricted=False)),
    "lm_learned_unrestricted": _fused("learned, unrestricted", Learned(restricted=False)),
    "lm_learned_agnostic_valid": _fused("one scale, learned on valid", Learned(per_subword=False, data="valid")),
    "lm_learned_agnostic_synthetic": _fused("one scale, learned on synthetic", Learned(per_subword=False)),
    "lm_learned_subword_valid": _fused("per subword, learned on valid", Learned(data="valid")),
    "lm_shallow_fusion": _fused("LM, nothing subtracted", GridSearch(), None),
    "lm_static_ilm_h0": _fused("LM minus ILM: h = 0", GridSearch(), "zero"),
    "lm_static_ilm_mini_self_attention": _fused("LM minus ILM: mini self-attention", GridSearch(), "ilm_mini"),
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
    "small_lm_static": _in_llm_vocabulary("small LM: static", "lm_llm", GridSearch()),
    "small_lm_on_the_fly": _in_llm_vocabulary("small LM: on-the-fly", "lm_llm", OnTheFly()),
    "llama_static": _in_llm_vocabulary("large LM: static", "llm", GridSearch()),
    "llama_on_the_fly": _in_llm_vocabulary("large LM: on-the-fly", "llm", OnTheFly()),
}
"""Section 6.4.4's, under the paper's names whichever large LM is used."""


def _searched(name: str, label: str, **context: Any) -> SystemRecord:
    return PAPER_SYSTEMS[name].model_copy(update={"label": label, "baseline": name, "context": Context(**context)})


SURVEY_SYSTEMS = {
    "noisy_channel": SystemRecord(label="noisy-channel re-ranking", lm="lm", scales=NoisyChannel()),
    "doc_repair": SystemRecord(label="DocRepair", repair="doc_repair"),
    "cache_lm": SystemRecord(label="cache LM", mono="none", lm="cache", ilm="zero", scales=GridSearch(restricted=True)),
    "lm_one_sentence": _searched("lm_on_the_fly", "one sentence of context", target=1),
    "lm_last_sentence": _searched("lm_on_the_fly", "last sentence", strategy="last-sentence"),
    "lm_full_segment": _searched("lm_on_the_fly", "full segment", strategy="full-segment"),
    "lm_reference": _searched("lm_on_the_fly", "reference context", strategy="reference"),
    "doc_one_sentence": _searched("doc_baseline", "one sentence of context", source=1, target=1),
    "doc_own_output": _searched("doc_baseline", "own output", strategy="own-output"),
    "doc_full_segment": _searched("doc_baseline", "full segment", strategy="full-segment"),
    "doc_reference": _searched("doc_baseline", "reference context", strategy="reference"),
}
"""From Abdul Rauf & Yvon's survey."""
SYSTEMS = PAPER_SYSTEMS | LLM_SYSTEMS | SURVEY_SYSTEMS
