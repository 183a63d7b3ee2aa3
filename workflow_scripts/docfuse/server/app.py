"""The server's routes, and what happens to every request before and after its handler."""

import asyncio
import logging
import traceback
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from docfuse.errors import UserError
from docfuse.server import access, deepl, libretranslate, page
from docfuse.server.parameters import Given, read_parameters
from docfuse.server.service import Service

logger = logging.getLogger(__name__)

Handler = Callable[[Service, Given], Coroutine[Any, Any, Any]]
"""Returns a response, or data that is sent as JSON."""

_ROUTES: list[tuple[str, list[str], Handler]] = [
    ("/", ["GET"], page.show),
    ("/", ["POST"], page.translate),
    ("/v2/translate", ["POST"], deepl.translate),
    ("/v2/languages", ["GET", "POST"], deepl.languages),
    ("/v2/usage", ["GET", "POST"], deepl.usage),
    ("/translate", ["POST"], libretranslate.translate),
    ("/languages", ["GET", "POST"], libretranslate.languages),
]
_WITHOUT_KEY = (page.show, libretranslate.languages)  # LibreTranslate's clients list the languages without their key
_HEADERS = [("Cache-Control", "no-store"), ("X-Content-Type-Options", "nosniff")]
_LAST_SECONDS = 5  # for the requests that are open when the server is stopped


def make_server(service: Service) -> uvicorn.Server:
    """A server without an access log, since a query may hold a text or a key."""
    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)  # it quotes the forms that it cannot read
    routes = [Route(path, _endpoint(service, handler), methods=methods) for path, methods, handler in _ROUTES]
    app = Starlette(routes=routes, exception_handlers={HTTPException: _refusal})
    config = uvicorn.Config(
        app,
        ws="none",
        lifespan="off",
        headers=_HEADERS,
        log_config=None,
        log_level="warning",
        access_log=False,
        timeout_graceful_shutdown=_LAST_SECONDS,
    )
    return uvicorn.Server(config)


def _endpoint(service: Service, handler: Handler) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        try:
            answer = await _while_connected(request, handler(service, await _admitted(service, handler, request)))
            return answer if isinstance(answer, Response) else JSONResponse(answer)
        except HTTPException:
            raise
        except UserError as error:
            raise HTTPException(400, str(error)) from None
        except (ClientDisconnect, asyncio.CancelledError):  # only the second has a client left to tell
            raise HTTPException(503, "the server is stopping") from None
        except Exception as error:
            # The exception's message is left out, since it may quote the user's text.
            frames = "".join(traceback.format_tb(error.__traceback__))
            logger.error("a request failed with %s, at:\n%s", type(error).__name__, frames.rstrip())
            raise HTTPException(500, "the translation failed; the server's log says where") from None

    return endpoint


async def _admitted(service: Service, handler: Handler, request: Request) -> Given:
    """The parameters of a request that may be answered."""
    access.check_host(request, service.key)
    if handler is not page.show:  # anyone may link to the page
        access.check_origin(request)
    given = await read_parameters(request, service.most_bytes)
    keys = access.take_keys(request, given)
    if service.key and handler not in _WITHOUT_KEY:
        access.check_keys(keys, service.key)
    return given


async def _while_connected(request: Request, work: Coroutine[Any, Any, Any]) -> Any:
    """Cancel the work if the client goes away. Once the body is read, that is the only news that a request gets."""
    working, leaving = asyncio.ensure_future(work), asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([working, leaving], return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            raise ClientDisconnect
        return working.result()
    finally:
        working.cancel()
        leaving.cancel()


async def _refusal(request: Request, error: Exception) -> Response:
    """DeepL's clients show an error's `message`, and LibreTranslate's its `error`."""
    assert isinstance(error, HTTPException)
    name = "message" if request.scope["path"].startswith("/v2/") else "error"
    return JSONResponse({name: error.detail}, error.status_code, error.headers)
