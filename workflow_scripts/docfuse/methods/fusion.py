"""The paper's method (section 3): the models are fused at every step of beam search.

Equations 1 to 3 are the fusion rules in `search/fusion.py`. A system's `scales` choose among them.
"""

from typing import Literal

from docfuse.methods.base import Method


class Fusion(Method):
    """Beam search on the fused scores of the TM, the document LM and the internal LM."""

    kind: Literal["fusion"] = "fusion"

    needs = {"tm", "scales"}
    takes = {"lm", "ilm", "context.strategy"}
