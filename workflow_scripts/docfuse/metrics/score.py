"""A score as it is stored: one file for each system, test set and metric."""

import math
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from docfuse.files import read_record, write_text
from docfuse.metrics.base import Measurement
from docfuse.metrics.significance import bootstrap, interval, resampling_units
from docfuse.records import Record
from docfuse.testsets.passages import Passage

FORMAT_VERSION = 1


class Score(Record):
    format_version: int = FORMAT_VERSION
    value: float | None
    """None if the metric is undefined, for example an F1 when neither text has a word that it counts."""
    signature: str = ""
    details: dict[str, Any] = {}
    unit: str = ""
    """The unit that the bootstrap draws, such as "documents". It is empty if the score has no interval."""
    resampled: list[float | None] = []
    statistics: list[list[float]] = []
    lineage: str = ""
    """A fingerprint of every setting that led to the score."""

    @classmethod
    def of(cls, measurement: Measurement, documents: Sequence[Hashable], lineage: str = "") -> "Score":
        """`documents` names each segment's document."""
        units, unit = resampling_units(documents)
        has_interval = unit == "documents" or not measurement.needs_whole_documents
        return cls(
            value=_defined(measurement.value),
            signature=measurement.signature,
            details=measurement.details,
            unit=unit if has_interval else "",
            resampled=[_defined(value) for value in bootstrap(measurement, units)] if has_interval else [],
            statistics=measurement.statistics.tolist(),
            lineage=lineage,
        )

    @classmethod
    def load(cls, path: Path) -> "Score":
        return read_record(cls, path, FORMAT_VERSION, "delete it and run again")

    def summary(self) -> dict[str, Any]:
        """The fields that the command line prints."""
        if self.value is None:
            return {"score": None, "note": "undefined", **self.details}
        low, high = interval(np.array(self.resampled, dtype=float)) or (self.value, self.value)
        error = {"low": low, "high": high, "resampled": self.unit}
        return {"score": self.value, **error, "signature": self.signature, **self.details}

    def save(self, path: Path) -> None:
        write_text(path, self.model_dump_json() + "\n")


def _defined(value: float) -> float | None:
    return None if math.isnan(value) else float(value)


def documents_of(passages: Sequence[Passage]) -> list[Hashable]:
    """The document of each scored sentence."""
    return [passage.origin or number for number, passage in enumerate(passages) for _ in passage.source]
