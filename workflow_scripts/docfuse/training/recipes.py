"""How models and scales are fitted. The defaults are the paper's where it gives them."""

import math
from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from docfuse.models.manifest import Architecture, Tying
from docfuse.records import Record

Share = Annotated[float, Field(ge=0, lt=1)]

LM_DEFAULTS: dict[str, Any] = {"pre_norm": True, "batch": 90_000}
SIZED_KEYS = ("layers", "width", "feed_forward", "heads", "batch", "learning_rate", "warmup", "checkpoint_every")
SHAPE_KEYS = ("layers", "width", "feed_forward", "heads", "pre_norm", "tied")
_SIZES = {  # the values of SIZED_KEYS for a corpus with fewer than this many sentences
    50_000: (2, 128, 256, 4, 2048, 4e-3, 200, 200),
    500_000: (3, 256, 1024, 4, 4096, 2e-3, 500, 500),
    5_000_000: (4, 384, 1536, 6, 16_000, 1e-3, 2000, 1000),
    math.inf: (6, 512, 2048, 8, 90_000, 7e-4, 4000, 1000),
}


class Recipe(Record):
    """A transformer's shape and its training. The default is 'base', trained as the paper's high-resource TMs."""

    layers: PositiveInt = 6
    width: PositiveInt = 512
    feed_forward: PositiveInt = 2048
    heads: PositiveInt = 8
    pre_norm: bool = False
    tied: Tying = "all"
    updates: PositiveInt = 300_000
    batch: PositiveInt = 22_000
    """The number of subwords in one update, whatever the number of GPUs."""
    learning_rate: PositiveFloat = 7e-4
    warmup: NonNegativeInt = 4000
    linear_decay: bool = False
    """Let the learning rate fall linearly to zero at the last update, instead of with the inverse square root."""
    dropout: Share = 0.1
    label_smoothing: Share = 0.1
    weight_decay: NonNegativeFloat = 0.0
    clip_norm: NonNegativeFloat = 0.0
    precision: Literal["fp16", "bf16", "fp32"] = "fp16"
    """The arithmetic of training. Choose bf16 or fp32 if fp16 overflows. On a CPU, fp16 stands for fp32."""
    checkpoint_every: PositiveInt = 1000
    """The number of updates between validations and checkpoints. A killed job loses at most this many."""
    patience: PositiveInt | None = None
    """Stop training after this many validations without a new best."""
    warm_start: bool = False
    """For a TM that reads context: begin with the weights of the sentence-level TM, and count positions within each
    sentence, as that TM does. This is needed with little parallel data."""
    sized: bool = False
    """For an LM: choose the model's shape and its schedule by the size of the corpus."""
    kept: list[str] = []
    """The keys that `sized` does not change. By default they are those that the config sets."""

    @model_validator(mode="after")
    def _is_buildable(self) -> "Recipe":
        if self.width % self.heads or self.width % 2 or self.width < 4:
            raise ValueError("`width` must be even, at least 4 and a multiple of `heads`")
        if self.linear_decay and self.warmup >= self.updates:
            raise ValueError("with `linear_decay`, `warmup` must be less than `updates`")
        return self

    @property
    def max_positions(self) -> int:
        """The most subwords in one training example, which must fit in a batch."""
        return min(1024, self.batch)

    def for_corpus(self, sentences: int) -> "Recipe":
        """Return the recipe for a corpus of this many sentences, which differs only if the recipe is `sized`."""
        if not self.sized:
            return self
        row = next(values for most, values in _SIZES.items() if sentences < most)
        sizes = {**dict(zip(SIZED_KEYS, row, strict=True)), "patience": 4}
        if {"width", "heads"}.intersection(self.kept):
            del sizes["width"], sizes["heads"]  # the width must stay a multiple of the heads
        return self.model_copy(update={key: value for key, value in sizes.items() if key not in self.kept})

    def architecture(self, translates: bool) -> Architecture:
        return Architecture(
            width=self.width,
            heads=self.heads,
            feed_forward=self.feed_forward,
            encoder_layers=self.layers if translates else 0,
            decoder_layers=self.layers,
            pre_norm=self.pre_norm,
            tied="output" if self.tied == "all" and not translates else self.tied,
            max_positions=self.max_positions,
        )


class Fitting(Record):
    """The settings of Adam for fitting a few parameters while the models stay frozen."""

    updates: PositiveInt = 1000
    batch: PositiveInt = 4096
    """The number of subwords in one update."""
    learning_rate: PositiveFloat = 0.01
    """The peak of the learning rate. This key and the next four mean what they do in a recipe."""
    warmup: NonNegativeInt = 0
    linear_decay: bool = True
    weight_decay: NonNegativeFloat = 0.0
    clip_norm: NonNegativeFloat = 0.0
    like_tm: bool = False
    """Take all these settings from the recipe of each task's TM, as the paper does for learned scales."""

    def beside(self, tm: Recipe) -> "Fitting":
        """Return the settings that apply in a task whose TM has this recipe."""
        return Fitting(**tm.model_dump(include=set(Fitting.model_fields))) if self.like_tm else self

    def rate(self, done: int) -> float:
        """Return the learning rate after this many updates, as fairseq's schedules give it."""
        if done < self.warmup:
            return self.learning_rate * done / self.warmup
        if self.linear_decay:
            return self.learning_rate * (1 - (done - self.warmup) / (self.updates - self.warmup))
        return self.learning_rate * math.sqrt(max(self.warmup, 1) / max(done, 1))
