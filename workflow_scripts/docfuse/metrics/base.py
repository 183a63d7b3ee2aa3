"""What every metric works on, and what it gives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from docfuse.errors import UserError

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Segments:
    """Line-aligned text."""

    hypothesis: Sequence[str]
    references: Sequence[Sequence[str]]
    source: Sequence[str] | None = None
    flipped: Sequence[str] | None = None
    """The references with the other gender."""

    def __post_init__(self) -> None:
        for lines in (*self.references, self.source, self.flipped):
            if lines is not None and len(lines) != len(self.hypothesis):
                raise UserError(f"{len(self.hypothesis)} translations for {len(lines)} lines; they must match")

    def required(self, name: str) -> Sequence[str]:
        lines = getattr(self, name)
        if lines is None:
            raise UserError(f"this metric needs the {name} text; give it with --{name}")
        return lines


@dataclass(frozen=True)
class Measurement:
    statistics: Array
    """[segments, ...]: numbers that add up over any choice of segments."""
    aggregate: Callable[[Array], float]
    """From summed statistics to the score; NaN where it is undefined."""
    signature: str
    details: dict[str, Any] = field(default_factory=dict)

    @property
    def value(self) -> float:
        return self.aggregate(self.statistics.sum(axis=0))


def mean_percent(values: Sequence[float], signature: str, details: dict[str, Any]) -> Measurement:
    statistics = np.array([(value, 1) for value in values], dtype=float)
    return Measurement(statistics, lambda totals: 100 * totals[0] / totals[1], signature, details)
