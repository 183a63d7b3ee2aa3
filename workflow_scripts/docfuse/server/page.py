"""The page at `/`, on which a text is translated and shown with what context changed."""

from base64 import b64encode
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Literal

from jinja2 import Template
from starlette.responses import HTMLResponse

from docfuse.reporting.pages import template
from docfuse.server.parameters import Given, Parameters
from docfuse.server.service import Service
from docfuse.server.texts import Order

_FILES = Path(__file__).with_name("templates")
_SCRIPT = (_FILES / "page.js").read_text(encoding="utf-8")
_POLICY = (
    f"default-src 'none'; script-src 'sha256-{b64encode(sha256(_SCRIPT.encode()).digest()).decode()}'; "
    "style-src 'unsafe-inline'; img-src data:; connect-src 'self'; form-action 'self'; frame-ancestors 'none'"
)


class _Form(Parameters):
    text: str
    formality: Literal["formal", "informal"] | None = None


@cache
def _template(name: str) -> Template:
    """A template of the server's. It can use the report's style, and its way of showing changes."""
    return template("change.html").environment.from_string((_FILES / name).read_text(encoding="utf-8"))


def _response(name: str, service: Service, **values: object) -> HTMLResponse:
    text = _template(name).render(source=service.source, target=service.target, **values)
    return HTMLResponse(text, headers={"Content-Security-Policy": _POLICY})


async def show(service: Service, given: Given) -> HTMLResponse:
    return _response("page.html", service, formalities=service.formalities, needs_key=bool(service.key), script=_SCRIPT)


async def translate(service: Service, given: Given) -> HTMLResponse:
    """The part of the page that shows a translation."""
    form = _Form.of(given)
    (translated,) = await service.translate(Order([form.text], formality=form.formality))
    outcomes = [(result.segment.line, outcome) for result in translated.results for outcome in result.outcomes]
    return _response(
        "answer.html",
        service,
        translation=translated.text,
        faults=[(line, description) for line, outcome in outcomes for _, description in outcome.faults],
        changed=[(line, outcome.change) for line, outcome in outcomes if outcome.change],
        sentences=len(outcomes),
        records_changes=service.records_changes,
    )
