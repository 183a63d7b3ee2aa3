"""A user's own challenge set: JSON Lines with one contrastive or targeted item on each line."""

from collections.abc import Iterator
from typing import Any

from pydantic import Field, ValidationError, field_validator

from docfuse.errors import UserError, unknown
from docfuse.formats.base import Reading
from docfuse.formats.jsonl import objects
from docfuse.formats.plumbing.text import tidy
from docfuse.records import Record
from docfuse.testsets.passages import Passage
from docfuse.testsets.suite import Suite, make_item


class _Item(Record):
    source: str = Field(pattern=r"\S")
    reference: str = Field(pattern=r"\S")
    source_context: list[str] = []
    reference_context: list[str] = []
    wrong: list[str] = []
    expected: list[str] = []
    forbidden: list[str] = []
    labels: dict[str, str | int | bool] = {}
    document: str | int | None = None
    id: str | int | None = None

    @field_validator("source_context", "reference_context", "wrong", "expected", "forbidden", mode="before")
    @classmethod
    def _listed(cls, value: Any) -> Any:
        return [text for text in value if text != ""] if isinstance(value, list) else [value] if value else []


def _read(reading: Reading, is_contrastive: bool) -> Iterator[Passage]:
    for place, fields in objects(reading.files["items"], reading.encoding):
        if not fields:
            continue
        for key in fields.keys() - _Item.model_fields.keys():
            raise UserError(f"{place}: {unknown('key', key, _Item.model_fields)}")
        try:
            item = _Item.model_validate(fields)
        except ValidationError as error:
            raise UserError(f"{place}: {error.errors()[0]['loc'][0]}: {error.errors()[0]['msg']}") from None
        if is_contrastive and (not item.wrong or len(item.source_context) != len(item.reference_context)):
            raise UserError(f"{place}: an item needs `wrong`, and as much `reference_context` as `source_context`")
        if not (is_contrastive or item.expected or item.forbidden):
            raise UserError(f"{place}: a targeted item needs `expected` or `forbidden`")
        yield make_item(
            reading,
            [*item.source_context, item.source],
            [*item.reference_context, item.reference],
            item.wrong,
            labels={kind: str(label) for kind, label in item.labels.items()},
            origin=None if item.document is None else str(item.document),
            expected=[tidy(text, reading.repairs) for text in item.expected],
            forbidden=[tidy(text, reading.repairs) for text in item.forbidden],
        )


CONTRASTIVE = Suite("contrastive", [{"items"}], lambda reading: _read(reading, is_contrastive=True))
TARGETED = Suite("targeted", [{"items"}], lambda reading: _read(reading, is_contrastive=False), kind="targeted")
