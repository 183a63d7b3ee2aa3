"""The base of every setting, manifest and job: frozen, strict about keys, and stored as JSON."""

from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict, SerializerFunctionWrapHandler, model_serializer


class Record(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True, defer_build=True
    )


class Grown(Record):
    """A record with fields that an earlier release lacked."""

    unsaid_if_default: ClassVar[tuple[str, ...]] = ()
    """At their defaults they stay out of its JSON, so that the fingerprints of stored results still hold."""

    @model_serializer(mode="wrap")
    def _without_unsaid(self, serialise: SerializerFunctionWrapHandler) -> Any:
        fields = serialise(self)
        for name in self.unsaid_if_default:
            if getattr(self, name) == type(self).model_fields[name].default:
                fields.pop(name, None)
        return fields
