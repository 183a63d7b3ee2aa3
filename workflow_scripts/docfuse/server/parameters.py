"""Reads a request's parameters from its query and its body, which is JSON or a form, and checks them."""

import asyncio
from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import suppress
from typing import Any, ClassVar, TypeVar
from urllib.parse import parse_qsl

from pydantic import BaseModel, ValidationError
from pydantic_core import from_json
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import Message

from docfuse.errors import UserError

Given = dict[str, Any]
"""A request's parameters by name. One that a form repeats is a list."""

_DISCARDING = 1.0  # seconds
_Self = TypeVar("_Self", bound="Parameters")


class Parameters(BaseModel, extra="forbid"):
    """The parameters of an endpoint. Any other is refused, unless it is empty."""

    remedies: ClassVar[Mapping[str, str]] = {}
    """For a parameter that is not supported, what to do instead."""

    @classmethod
    def of(cls: type[_Self], given: Given) -> _Self:
        # Tools send a setting that the user left blank. An empty text is still a text.
        required = {name for name, field in cls.model_fields.items() if field.is_required()}
        stated = {name: value for name, value in given.items() if name in required or value not in (None, "", [])}
        try:
            return cls.model_validate(stated)
        except ValidationError as invalid:
            error = invalid.errors()[0]
        name = str(error["loc"][0])
        if error["type"] == "extra_forbidden":
            raise UserError(f"the parameter '{name}' is not supported; {cls.remedies.get(name, 'leave it out')}")
        if error["type"] == "missing":
            raise UserError(f"the parameter '{name}' is missing")
        raise UserError(f"this value of '{name}' is not supported. {error['msg']}")


async def read_parameters(request: Request, most_bytes: int) -> Given:
    body, kind = await _body(request, most_bytes), request.headers.get("content-type", "").lower()
    try:
        query = _form(request.scope["query_string"])
        if kind.startswith("multipart/form-data"):
            return _by_name([*query, *await _multipart(request, body)])
        if body and ("json" in kind or body.startswith(b"{")):
            return _by_name(query) | _object(body.decode("utf-8-sig"))
        return _by_name([*query, *_form(body)])
    except UnicodeError:
        raise UserError("the request is not in UTF-8") from None


async def _body(request: Request, most_bytes: int) -> bytes:
    """The body, if it is within the limit. Starlette's own limit cannot answer in a protocol's format."""
    body, chunks = bytearray(), request.stream()
    if int(request.headers.get("content-length", 0)) <= most_bytes:
        async for chunk in chunks:
            body += chunk
            if len(body) > most_bytes:
                break
        else:
            return bytes(body)
    with suppress(asyncio.TimeoutError):  # a client that is cut off while it sends sees a broken pipe, and no answer
        await asyncio.wait_for(_discard(chunks), _DISCARDING)
    raise HTTPException(413, f"the request has over {most_bytes:,} bytes; split the text")


async def _discard(chunks: AsyncIterator[bytes]) -> None:
    async for _ in chunks:
        pass


async def _multipart(request: Request, body: bytes) -> list[tuple[str, Any]]:
    async def receive() -> Message:
        return {"type": "http.request", "body": body}

    form = await Request(request.scope, receive).form(max_files=0, max_fields=len(body), max_part_size=len(body))
    return form.multi_items()


def _form(data: bytes) -> list[tuple[str, str]]:
    """Starlette would read the unescaped UTF-8 of `curl -d text=café` as Latin-1, and needs a content type."""
    return parse_qsl(data.decode(), keep_blank_values=True, errors="strict")


def _object(text: str) -> Given:
    try:
        found = from_json(text)
    except ValueError as error:
        raise UserError(f"the request is not valid JSON: {error}") from None
    if not isinstance(found, dict):
        raise UserError("the request must be a JSON object")
    return found


def _by_name(pairs: Iterable[tuple[str, Any]]) -> Given:
    found: dict[str, list[Any]] = {}
    for name, value in pairs:
        found.setdefault(name, []).append(value)
    return {name: values if len(values) > 1 else values[0] for name, values in found.items()}


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
