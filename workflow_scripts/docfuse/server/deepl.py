"""DeepL's protocol, as its Python client speaks it."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from docfuse.errors import UserError
from docfuse.server.parameters import Given, Parameters, listed
from docfuse.server.service import Service
from docfuse.server.texts import Order

_FORMALITIES = {"more": "formal", "less": "informal"}
_LISTED_TARGETS = {"EN": "EN-US", "PT": "PT-BR"}  # clients refuse the bare codes
_NO_LIMIT = 10**12  # characters

_Strings = Annotated[list[str], BeforeValidator(listed)]
_Lower = BeforeValidator(lambda value: str(int(value) if isinstance(value, bool) else value).lower())


class _Translate(Parameters):
    text: Annotated[_Strings, Field(min_length=1)]
    target_lang: str
    source_lang: str | None = None
    context: str = ""
    formality: Annotated[Literal["default", "more", "less", "prefer_more", "prefer_less"], _Lower] = "default"
    tag_handling: Annotated[Literal["html", "xml"], _Lower] | None = None
    ignore_tags: _Strings = []
    outline_detection: bool = True
    split_sentences: Annotated[Literal["0", "1", "nonewlines"], _Lower] | None = None
    preserve_formatting: bool = False
    show_billed_characters: bool = True
    model_type: Literal["prefer_quality_optimized"] | None = None
    """Only a preference can be met by a server with one model."""

    remedies = {
        **dict.fromkeys(("glossary_id", "glossary_ids"), "start the server with --glossary instead"),
        "translation_memory_id": "start the server with --approved instead",
    }

    def order(self, has_formality: bool) -> Order:
        self._check_tags()
        can_do_without = self.formality.startswith("prefer_") and not has_formality
        return Order(
            self.text,
            self.context,
            formality=None if can_do_without else _FORMALITIES.get(self.formality.removeprefix("prefer_")),
            markup=self.tag_handling,
            ignored={name.strip() for names in self.ignore_tags for name in names.split(",")},
            splits=None if self.split_sentences is None else self.split_sentences != "0",
            splits_lines=self.split_sentences in (None, "1"),
            keeps_edges=self.preserve_formatting,
        )

    def _check_tags(self) -> None:
        if self.ignore_tags and not self.tag_handling:
            raise UserError("ignore_tags needs tag_handling, which is xml or html")
        if self.tag_handling and not self.outline_detection:
            raise UserError("outline_detection cannot be turned off; leave it out")
        has_lines = any("\n" in text.strip() for text in self.text)
        if self.tag_handling == "html" and self.split_sentences == "1" and has_lines:
            raise UserError("split_sentences=1 is not supported for HTML, where a line feed is a space; use nonewlines")


class _Languages(Parameters):
    type: Literal["source", "target"] = "source"


async def translate(service: Service, given: Given) -> Any:
    asked = _Translate.of(given)
    service.check_pair(asked.source_lang, asked.target_lang)
    translations = await service.translate(asked.order(bool(service.formalities)))
    return {
        "translations": [
            {"detected_source_language": service.source.code.upper(), "text": translation.text}
            | ({"billed_characters": len(text)} if asked.show_billed_characters else {})
            for text, translation in zip(asked.text, translations, strict=True)
        ]
    }


async def languages(service: Service, given: Given) -> Any:
    if _Languages.of(given).type == "source":
        return [{"language": service.source.code.upper(), "name": service.source.name}]
    code, name = service.target.code.upper(), service.target.name
    return [
        {"language": _LISTED_TARGETS.get(code, code), "name": name, "supports_formality": bool(service.formalities)}
    ]


async def usage(service: Service, given: Given) -> Any:
    Parameters.of(given)
    return {"character_count": service.characters, "character_limit": _NO_LIMIT}
