"""The systems and tables that every config has, read from the YAML files beside this module."""

from pathlib import Path
from typing import TypeVar

import yaml

from docfuse.paper.systems import SystemRecord
from docfuse.paper.tables import TableRecord

R = TypeVar("R", SystemRecord, TableRecord)


def _read(name: str, kind: type[R], ablated: str = "test") -> list[dict[str, R]]:
    """A file's two sections: what the paper has, and the others."""
    text = Path(__file__).with_name(name).read_text(encoding="utf-8").replace("ABLATED", ablated)
    sections = yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))  # the one in C saves a tenth of a second
    return [{key: kind(**fields) for key, fields in section.items()} for section in sections.values()]


PAPER_SYSTEMS, _OTHER_SYSTEMS = _read("systems.yaml", SystemRecord)
SYSTEMS = PAPER_SYSTEMS | _OTHER_SYSTEMS
TABLES, FURTHER_TABLES = _read("tables.yaml", TableRecord)


def further_tables(ablated: str) -> dict[str, TableRecord]:
    """The tables that the paper lacks. `ablated` is the test set whose context `context_ablation` varies."""
    return FURTHER_TABLES if ablated == "test" else _read("tables.yaml", TableRecord, ablated)[1]
