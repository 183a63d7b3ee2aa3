"""The ways to translate a document. The workflow, the command line and the API all find them in this registry."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Annotated, Any, Union

from pydantic import BeforeValidator, Field

from docfuse.errors import unknown
from docfuse.methods.base import Method

_REGISTRY = [
    "plain.Plain",
    "fusion.Fusion",
    "nbest.NBest",
    "pronoun_reranking.PronounReranking",
    "noisy_channel.NoisyChannel",
    "doc_repair.DocRepair",
    "revision.Revision",
]
_CLASSES: list[type[Method]] = [resolve_name(f"{__name__}.{name}") for name in _REGISTRY]
METHODS = {method.model_fields["kind"].default: method for method in _CLASSES}


def default_method(has_scales: bool) -> Method:
    return METHODS["fusion" if has_scales else "plain"].model_validate({})


def _as_mapping(given: Any) -> Any:
    """A bare name stands for that method with its default settings."""
    if isinstance(given, str) and given not in METHODS:
        raise ValueError(unknown("method", given, METHODS))
    return {"kind": given} if isinstance(given, str) else given


if TYPE_CHECKING:
    AnyMethod = Method
else:
    _Settings = Annotated[Union[tuple(_CLASSES)], Field(discriminator="kind")]  # noqa: UP007
    AnyMethod = Annotated[_Settings, BeforeValidator(_as_mapping, json_schema_input_type=str | _Settings)]
