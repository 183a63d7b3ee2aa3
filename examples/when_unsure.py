"""A fusion rule of your own: listen to the document LM only where the translation model is unsure.

In a config:

    own_systems:
      unsure:
        label: LM where the TM is unsure
        lm: lm
        ilm: ilm
        scales:
          kind: custom
          file: examples/when_unsure.py
          name: WhenUnsure
          parameters: {scale: [0.3, 0.6], confidence: [0.5, 0.8]}
"""

from torch import Tensor

from docfuse.api import FusionRule, Step


class WhenUnsure(FusionRule):
    def __init__(self, scale: float, confidence: float) -> None:
        super().__init__()
        self.scale, self.confidence = scale, confidence

    def forward(self, step: Step) -> Tensor:
        tm, lm, ilm = step.tm.log_probs, step.lm.log_probs, step.ilm.log_probs  # [..., subwords]
        unsure = tm.amax(dim=-1, keepdim=True).exp() < self.confidence
        return step.normalise(tm + unsure * self.scale * (lm - ilm))
