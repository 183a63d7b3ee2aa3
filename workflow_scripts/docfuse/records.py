"""The base class of every setting, manifest and job: frozen, strict about keys, and stored as JSON."""

import json
import sys
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

# Format version 1 put these fields into fingerprints even at their defaults, and users' finished results are stamped
# with those fingerprints. The file describes that release, so a new field never goes into it.
_RELEASED_DEFAULTS: dict[str, list[str]] = json.loads(Path(__file__).with_name("released_defaults.json").read_bytes())
# The fields' docstrings serve only the config's JSON schema. Parsing them would take a quarter of a short job's time.
_IS_JOB = sys.argv[1:] == ["step"]


class Record(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=not _IS_JOB, defer_build=True
    )

    def identity(self) -> dict[str, Any]:
        """The fields that count in a fingerprint, as JSON values.

        A field at its default is left out, so adding a setting changes the fingerprint of no stored result.
        """
        return self.model_dump(mode="json", exclude=_at_defaults(self))


@cache
def _defaults(kind: type[Record]) -> dict[str, Any]:
    """The default of each field that a fingerprint may leave out. A `kind` tells records apart, so it stays."""
    kept = {"kind", *_RELEASED_DEFAULTS.get(kind.__name__, ())}
    fields = {name: field for name, field in kind.model_fields.items() if not (field.is_required() or name in kept)}
    return {name: field.get_default(call_default_factory=True) for name, field in fields.items()}


def _at_defaults(value: Any) -> dict[Any, Any]:
    """The fields inside `value` that are at their defaults, in the nested form of pydantic's `exclude`."""
    defaults = _defaults(type(value)) if isinstance(value, Record) else {}
    if isinstance(value, Record):
        value = vars(value)
    elif isinstance(value, list) and value and isinstance(value[0], Record | list):
        value = dict(enumerate(value))
    elif not isinstance(value, dict):
        return {}
    found = {key: (key in defaults and part == defaults[key]) or _at_defaults(part) for key, part in value.items()}
    return {key: excluded for key, excluded in found.items() if excluded}
