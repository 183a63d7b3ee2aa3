"""Plain beam search with the TM alone, whether it reads single sentences or documents."""

from typing import Literal

from docfuse.methods.base import Method


class Plain(Method):
    """Beam search with the TM alone. A system with an LM and no TM only scores given text."""

    kind: Literal["plain"] = "plain"

    needs = set[str]()
    takes = {"tm", "lm", "ilm", "context.strategy"}

    def check(self, parts: set[str]) -> None:
        if "tm" not in parts and ("lm" not in parts or "scales" in parts):
            raise ValueError("name a `tm`")
        if {"tm", "lm"} <= parts and "scales" not in parts:
            raise ValueError("say how the LM is used: give `scales`, or another `method`")
        super().check(parts)
