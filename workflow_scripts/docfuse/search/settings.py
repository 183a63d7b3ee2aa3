"""The settings of beam search, and the format of stored fusion scales. Importing this needs no torch."""

from collections.abc import Iterable, Sequence
from itertools import product
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from docfuse.files import read_record
from docfuse.records import Record


class RacingRound(NamedTuple):
    """A round of racing, for any grid and validation set."""

    share: float
    """Its share of the validation sentences."""
    least: int
    """It scores at least this many sentences, if the set has them."""
    most: int | None
    """The most points that go on into it. With None it drops no point, and adds the leader's neighbours in the grid."""


TENTHS = [step / 10 for step in range(11)]
MOST_POINTS = 1_000_000  # of a grid
RACING_ROUNDS = [
    RacingRound(1 / 160, 12, MOST_POINTS),
    RacingRound(1 / 40, 48, 384),
    RacingRound(1 / 16, 72, 80),
    RacingRound(1 / 5, 120, 24),
    RacingRound(1 / 5, 120, None),
    RacingRound(1 / 5, 120, None),
    RacingRound(1 / 2, 180, 10),
    RacingRound(1, 0, 4),
]
_MOST_UNRACED = 16  # points; lineages depend on it, since a grid this small is planned in exact mode
SCALES_FILE, SCALES_WEIGHTS = "scales.json", "scales.safetensors"
TRIALS = "trials.json"
SCALES_FORMAT_VERSION = 1

_LEAST_SCALE = 1e-4
NO_WEIGHT = "these scales give no weight to the TM or the LM, so no model would choose the words; try 1 for the TM"

# These limits lie far above any useful value. Beyond them a search overflows, or runs out of time or memory.
BeamSize = Annotated[int, Field(gt=0, le=2000)]
Scale = Annotated[float, Field(ge=0, le=1000)]
Point = tuple[Scale, Scale, Scale]
"""The scales of the TM, the document LM and the internal LM."""
Precision = Literal["fp32", "fastest", "int8", "bf16", "fp16"]
GridMode = Literal["exact", "racing"]
Parameter = bool | int | float | str


Strategy = Literal["last-sentence", "own-output", "full-segment", "reference"]


class Context(Record):
    """How much of its document a system reads. A key that is left out follows the models' training."""

    source: NonNegativeInt | None = None
    target: NonNegativeInt | None = None
    """The most earlier target sentences to read; `source` is the same for the source side."""
    following: bool = True
    """Whether a TM that was trained with the next source sentence gets it."""
    strategy: Strategy | None = None
    """Where the target context comes from. By default a document TM translates it afresh ('last sentence'),
    and an LM beside a sentence-level TM reads the system's own output. The reference is an oracle."""


NO_CONTEXT = Context(source=0, target=0, following=False)


class BeamSettings(Record):
    beam: BeamSize = 12
    length_exponent: float = Field(default=1.0, ge=0, le=10)
    """A finished hypothesis's score is its sum over its length to this power."""
    stopping: Literal["leader", "fairseq"] = "leader"
    """fairseq stops once `beam` hypotheses have finished; `leader` also waits while a live one leads."""
    max_length_ratio: float = Field(default=2.0, ge=0, le=10_000)
    max_length_extra: PositiveInt = 10
    """A sentence has at most ratio * source subwords + extra subwords."""
    precision: Precision = "fp32"
    """The precision of the matrix products. `fastest` is int8 on a CPU and fp16 on a GPU."""

    rerank: bool = False
    """Use the method `nbest` in place of `fusion`: the fused system chooses among the TM's `beam` best."""

    context: Context = Context()


class Grid(Record):
    """Values to try for each scale: the paper's 11^3 points by default."""

    tm: list[Scale] = Field(default=TENTHS, min_length=1)
    lm: list[Scale] = Field(default=TENTHS, min_length=1)
    ilm: list[Scale] = Field(default=TENTHS, min_length=1)

    @model_validator(mode="after")
    def _can_be_searched(self) -> "Grid":
        if (count := len(self.tm) * len(self.lm) * len(self.ilm)) > MOST_POINTS:
            raise ValueError(f"the grid has {count:,} points, and the limit is {MOST_POINTS:,}")
        if not can_translate([(max(self.tm), max(self.lm), 0)]):
            raise ValueError(NO_WEIGHT)
        return self

    def points(self, has_lm: bool = True, has_ilm: bool = True) -> list[Point]:
        return list(product(self.tm, self.lm if has_lm else [0.0], self.ilm if has_ilm else [0.0]))


def can_translate(points: Iterable[Point]) -> bool:
    """True if some point gives weight to the TM or the LM. A grid may also hold points that do not."""
    return any(max(point[:2]) >= _LEAST_SCALE for point in points)


def described(values: Sequence[float]) -> str:
    """A list of values to try, as a table's note writes it."""
    return "{0, 0.1, ..., 1}" if list(values) == TENTHS else "{" + ", ".join(f"{value:g}" for value in values) + "}"


def races(mode: GridMode, points: int) -> bool:
    """A grid of a few points is searched exactly."""
    return mode == "racing" and points > _MOST_UNRACED


def restricted_points(values: list[float], has_ilm: bool = True) -> list[Point]:
    """Appendix A.4: the TM's scale is 1, and the two LMs share one."""
    return [(1.0, value, value if has_ilm else 0.0) for value in values]


class StaticScales(Record):
    kind: Literal["static"] = "static"
    values: Point


class OnTheFlyScales(Record):
    kind: Literal["on-the-fly"] = "on-the-fly"
    points: list[Point] = Field(default=restricted_points(TENTHS), min_length=1)


class LearnedScales(Record):
    """Learned scales. Their values lie in the weights file beside the scales file, as a merging module's do."""

    kind: Literal["learned"] = "learned"
    restricted: bool
    per_subword: bool


class MergingScales(Record):
    kind: Literal["merging"] = "merging"


class CustomScales(Record):
    kind: Literal["custom"] = "custom"
    file: Path
    """The Python file that defines the rule. A scales file names a copy that lies beside it."""
    name: str
    parameters: dict[str, Parameter] = {}


Scales = Annotated[
    StaticScales | OnTheFlyScales | LearnedScales | MergingScales | CustomScales, Field(discriminator="kind")
]


class ScalesFile(Record):
    format_version: int = SCALES_FORMAT_VERSION
    scales: Scales
    vocabulary: str | None = None
    """The fingerprint of the vocabulary that they were fitted in."""
    models: dict[str, str] = {}
    """The kind of model in each role that they were fitted with."""


def read_scales(path: Path) -> ScalesFile:
    return read_record(ScalesFile, path, SCALES_FORMAT_VERSION, "scales files lie in results/*/*/scales/")
