"""The models of the paper, as data. Each is trained once for each seed of its role, if a table needs it."""

from dataclasses import dataclass
from typing import Literal

from docfuse.corpus.mixing import Shape
from docfuse.methods.base import BACKWARD, FORWARD, REWRITE, TARGET, Sides
from docfuse.models.contextual import DESIGNS
from docfuse.models.manifest import Window

Role = Literal["tm", "lm", "ilm", "backward"]
ROUND_TRIP = "round_trip"
LLM = "llm"
"""The large LM of section 6.4.4, which a task's `models` must supply."""

# How the authentic and the synthetic data enter each back-translation mix (section 5, Table 13).
MIXES: dict[str, tuple[Shape, Shape]] = {
    "pseudo_documents": ("pseudo-documents", "documents"),
    "no_pseudo_documents": ("sentences", "documents"),
    "sentences": ("sentences", "sentences"),
    "documents": ("documents", "documents"),
}


@dataclass(frozen=True)
class ModelRecord:
    role: Role
    """Which of the config's lists of seeds it follows."""
    recipe: str
    sides: Sides
    """The columns of the corpus that it reads and writes."""
    documents: tuple[str, ...] = ()
    """Corpora or mixes that it learns from with context."""
    sentences: tuple[str, ...] = ()
    """Corpora or mixes that it learns from sentence by sentence."""
    no_larger_than: str | None = None
    """A corpus whose number of sentences caps the training data."""
    parent: str | None = None
    """The TM that a mini self-attention estimate is made from."""
    vocabulary: str | None = None
    """The existing model whose vocabulary it takes, if not the task's."""
    window: Window | None = None
    design: str | None = None
    """The context-aware architecture that is added to the sentence-level TM."""

    @property
    def uses_back_translation(self) -> bool:
        return any(name in (*MIXES, ROUND_TRIP) for name in self.documents + self.sentences)


SECOND_STEPS = {
    "tm_longer": ModelRecord("tm", "architectures", FORWARD, sentences=("parallel",)),
    **{f"tm_{name}": ModelRecord("tm", "architectures", FORWARD, ("parallel",), design=name) for name in DESIGNS},
}
"""The survey's architectures, and as a control the sentence-level TM with as much further training."""

MODELS = {
    "tm": ModelRecord("tm", "tm", FORWARD, sentences=("parallel",)),
    "lm": ModelRecord("lm", "lm", TARGET, documents=("mono",), sentences=("parallel",)),
    "ilm": ModelRecord("ilm", "ilm", TARGET, sentences=("parallel",)),
    "backward": ModelRecord("backward", "backward", BACKWARD, sentences=("parallel",)),
    "ilm_mini": ModelRecord("ilm", "ilm", TARGET, sentences=("parallel",), parent="tm"),
    "tm_doc": ModelRecord("tm", "document_tm", FORWARD, documents=("parallel",)),
    "tm_bt": ModelRecord("tm", "document_tm", FORWARD, documents=("pseudo_documents",)),
    "ilm_bt": ModelRecord("ilm", "ilm", TARGET, sentences=("pseudo_documents",)),
    "tm_doc_bt": ModelRecord("tm", "document_tm", FORWARD, documents=("documents",)),
    "tm_bt_sentences": ModelRecord("tm", "tm", FORWARD, sentences=("sentences",)),
    "tm_bt_no_pseudo_documents": ModelRecord("tm", "document_tm", FORWARD, documents=("no_pseudo_documents",)),
    "lm_on_parallel": ModelRecord("lm", "sentence_lm", TARGET, sentences=("parallel",), no_larger_than="mono"),
    "lm_on_mono": ModelRecord("lm", "sentence_lm", TARGET, sentences=("mono",), no_larger_than="parallel"),
    "tm_llm": ModelRecord("tm", "tm_llm", FORWARD, sentences=("parallel",), vocabulary=LLM),
    "lm_llm": ModelRecord("lm", "lm_llm", TARGET, documents=("mono",), sentences=("parallel",), vocabulary=LLM),
    "ilm_llm": ModelRecord("ilm", "ilm_llm", TARGET, sentences=("parallel",), vocabulary=LLM),
    "doc_repair": ModelRecord("tm", "doc_repair", REWRITE, documents=(ROUND_TRIP,)),
    **SECOND_STEPS,
}
