"""LibreTranslate's protocol."""

from typing import Any, Literal

from pydantic import NonNegativeInt

from docfuse.errors import UserError
from docfuse.server.parameters import Given, Parameters, listed
from docfuse.server.service import Service
from docfuse.server.texts import Order


class _Translate(Parameters):
    q: str | list[str]
    source: str
    target: str
    format: Literal["text", "html"] = "text"
    alternatives: NonNegativeInt = 0


async def translate(service: Service, given: Given) -> Any:
    asked = _Translate.of(given)
    is_auto = asked.source.lower() == "auto"
    service.check_pair(None if is_auto else asked.source, asked.target)
    if asked.alternatives:
        raise UserError("alternatives are not supported; ask for 0")
    translations = await service.translate(Order(listed(asked.q), markup="html" if asked.format == "html" else None))
    answer: dict[str, list[Any]] = {"translatedText": [translation.text for translation in translations]}
    if is_auto:  # the language is assumed, not detected
        answer["detectedLanguage"] = [{"language": service.source.code, "confidence": 0} for _ in translations]
    return answer if isinstance(asked.q, list) else {name: only for name, (only,) in answer.items()}


async def languages(service: Service, given: Given) -> Any:
    Parameters.of(given)
    return [
        {"code": service.source.code, "name": service.source.name, "targets": [service.target.code]},
        {"code": service.target.code, "name": service.target.name, "targets": []},
    ]
