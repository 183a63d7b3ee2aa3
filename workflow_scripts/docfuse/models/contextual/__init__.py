"""The registry of context-aware architectures (Abdul Rauf & Yvon 2020, section 3.1). Importing it needs no torch.

Each is a sentence-level TM with parts added that read the earlier sentences. To add one, write a subclass of
`ContextModel` in this package and add a line to `DESIGNS`.
"""

from dataclasses import dataclass
from importlib import import_module
from typing import Literal


@dataclass(frozen=True)
class Design:
    model: str
    """The `module.Class` in this package. The module is imported on first use."""
    reads: Literal["nothing", "source", "both"] = "source"
    """Which sides of the earlier sentences it reads."""
    looks_far: bool = False
    """True if it looks back as far as the task's `architectures.reach`, instead of its `context`."""
    chooses: bool = False
    """True if it reads only `context` of those sentences."""
    has_gate: bool = True
    """True if context enters only through gates, so that the TM's own weights can stay as they are."""

    @property
    def model_class(self) -> type:
        module, name = self.model.split(".")
        return getattr(import_module(f"{__name__}.{module}"), name)


DESIGNS = {
    "gated_encoder": Design("gated_encoder.GatedEncoder"),
    "sequential_attention": Design("decoder_attention.SequentialAttention"),
    "parallel_attention": Design("decoder_attention.ParallelAttention"),
    "han": Design("han.HierarchicalAttention", reads="both"),
    "flat": Design("flat.Flat", has_gate=False),
    "continuous_cache": Design("continuous_cache.ContinuousCache", reads="both", looks_far=True),
    "topic_cache": Design("topic_cache.TopicCache", reads="both", looks_far=True),
    "selected_context": Design("selected_context.SelectedContext", looks_far=True, chooses=True),
    "noise_encoder": Design("gated_encoder.NoiseEncoder", reads="nothing"),
}
