"""A user's own challenge set: JSON Lines with one contrastive or targeted item on each line."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field, ValidationError

from docfuse.errors import UserError, unknown
from docfuse.formats.jsonl import objects
from docfuse.records import Record
from docfuse.testsets.suite import Items, Reading, Suite, make_item


def _listed(value: Any) -> Any:
    return [text for text in value if text != ""] if isinstance(value, list) else [value] if value else []


_Texts = Annotated[list[str], BeforeValidator(_listed)]


class _Item(Record):
    source: str = Field(pattern=r"\S")
    reference: str = Field(pattern=r"\S")
    source_context: _Texts = []
    reference_context: _Texts = []
    wrong: _Texts = []
    expected: _Texts = []
    forbidden: _Texts = []
    labels: dict[str, str | int | bool] = {}
    document: str | int | None = None
    id: str | int | None = None


def _read(reading: Reading, is_contrastive: bool) -> Items:
    for place, fields in objects(reading.files["items"], reading):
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
            expected=reading.tidied(item.expected),
            forbidden=reading.tidied(item.forbidden),
        )


CONTRASTIVE = Suite("contrastive", [{"items"}], lambda reading: _read(reading, is_contrastive=True))
TARGETED = Suite("targeted", [{"items"}], lambda reading: _read(reading, is_contrastive=False), kind="targeted")
