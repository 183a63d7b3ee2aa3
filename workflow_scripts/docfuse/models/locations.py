"""Where the three models of Equation 1 lie. Importing this needs no torch."""

from pathlib import Path
from typing import Literal

from docfuse.models.manifest import Estimate
from docfuse.records import Record


class Models(Record):
    """Each is a model folder or a Hugging Face name, or the name of an estimate that needs neither."""

    tm: Path | None
    lm: Literal["cache"] | Path | None = None
    ilm: Estimate | Path | None = None
