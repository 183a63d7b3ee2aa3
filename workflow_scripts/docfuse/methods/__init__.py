"""The ways to translate a document. The workflow, the command line and the API all find them in this registry."""

from typing import TYPE_CHECKING, Annotated, Any, Union

from pydantic import BeforeValidator, Field

from docfuse.errors import unknown
from docfuse.methods import doc_repair, fusion, nbest, noisy_channel, plain, pronoun_reranking
from docfuse.methods.base import Method

_REGISTERED: list[type[Method]] = [
    plain.Plain,
    fusion.Fusion,
    nbest.NBest,
    pronoun_reranking.PronounReranking,
    noisy_channel.NoisyChannel,
    doc_repair.DocRepair,
]
METHODS: dict[str, type[Method]] = {method.model_fields["kind"].default: method for method in _REGISTERED}


def default_method(has_scales: bool) -> Method:
    return fusion.Fusion() if has_scales else plain.Plain()


def _as_mapping(given: Any) -> Any:
    """A bare name stands for that method with its default settings."""
    if isinstance(given, str) and given not in METHODS:
        raise ValueError(unknown("method", given, METHODS))
    return {"kind": given} if isinstance(given, str) else given


if TYPE_CHECKING:
    AnyMethod = Method
else:
    _Settings = Annotated[Union[tuple(_REGISTERED)], Field(discriminator="kind")]  # noqa: UP007
    AnyMethod = Annotated[_Settings, BeforeValidator(_as_mapping, json_schema_input_type=str | _Settings)]
