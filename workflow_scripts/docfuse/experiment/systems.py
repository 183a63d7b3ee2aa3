"""The systems of the paper, as data. A config can add more in the same form."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from docfuse.records import Record
from docfuse.search.settings import Parameter, StaticScales


class GridSearch(Record):
    kind: Literal["grid"] = "grid"
    restricted: bool = False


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


Method = Annotated[StaticScales | GridSearch | OnTheFly | Learned | Merging | Custom, Field(discriminator="kind")]


class SystemRecord(Record):
    label: str = ""
    parallel: str = "sent"
    mono: str = "doc"
    """These two describe its data in tables."""
    baseline: str | None = "baseline"
    """The system that it is tested against."""
    tm: str | None = "tm"
    lm: str | None = None
    ilm: str | None = None
    """A model, `no-context` or `zero`."""
    scales: Method | None = None
    rerank_pronouns: bool = False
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
        elif self.rerank_pronouns and (self.scales or self.ilm or not self.tm):
            raise ValueError("`rerank_pronouns` takes a `tm` and an `lm`, and no `ilm` or `scales`")
        elif self.tm and self.lm and not (self.scales or self.rerank_pronouns):
            raise ValueError("say how the LM is used: `scales` or `rerank_pronouns`")
        elif isinstance(self.scales, StaticScales) and self.scales.values[2] and not self.ilm:
            raise ValueError("the third scale needs an `ilm`")
        return self

    @property
    def _fuses(self) -> bool:
        if isinstance(self.scales, StaticScales):
            return any(self.scales.values[1:])
        return isinstance(self.scales, OnTheFly | Learned | Merging)


def _fused(label: str, scales: Method, ilm: str | None = "ilm", **others: Any) -> SystemRecord:
    return SystemRecord(label=label, lm="lm", ilm=ilm, scales=scales, **others)


_BT: dict[str, Any] = {"tm": "tm_bt", "ilm": "ilm_bt", "baseline": "bt"}
_DOC: dict[str, Any] = {"tm": "tm_doc", "parallel": "doc", "baseline": "doc_baseline"}

SYSTEMS = {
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
