"""The ratios that the measurements give, and their limits."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

_SPEEDS = {
    "tm_fp32": ("docfuse/none/fp32", "ctranslate2/none/fp32"),
    "tm_fastest": ("docfuse/none/fastest", "ctranslate2/none/int8"),
    "fused_vs_fairseq": ("docfuse/static/fp32", "fairseq/one LM/fp32"),
    "fused_vs_ctranslate2": ("docfuse/static/fastest", "ctranslate2/none/fp32"),
}


@dataclass(frozen=True)
class Limit:
    value: float
    is_least: bool

    def allows(self, measured: float) -> bool:
        return measured >= self.value if self.is_least else measured <= self.value

    def __str__(self) -> str:
        return f"at {'least' if self.is_least else 'most'} {self.value:g}"


_LEAST = {"tm_fp32": 1.0, "tm_fastest": 1.0, "fused_vs_fairseq": 8, "fused_vs_ctranslate2": 0.8, "exact_grid": 2}
_MOST = {"on_the_fly": 1.15, "racing_passes": 45, "fastest_bleu_loss": 0.3, "racing_bleu_loss": 0.3}
_MOST |= {"tenfold_time": 11, "tenfold_memory": 1.2, "racing_planted_loss": 1}
LIMITS = {key: Limit(value, key in _LEAST) for key, value in (_LEAST | _MOST).items()}


def ratios(parts: dict[str, Any]) -> Iterator[tuple[str, float]]:
    """Yield each ratio that can be computed from the parts that were measured and the peers that were installed."""
    if "base" in parts:
        rate = {name: system["subwords_a_second"] for name, system in parts["base"]["systems"].items()}
        yield from ((key, rate[ours] / rate[peer]) for key, (ours, peer) in _SPEEDS.items() if peer in rate)
        slowdowns = (rate[f"docfuse/static/{p}"] / rate[f"docfuse/on-the-fly/{p}"] for p in ("fp32", "fastest"))
        yield "on_the_fly", max(slowdowns)
    if "chat" in parts:
        bleu = {name: system["bleu"] for name, system in parts["chat"]["systems"].items()}
        ours = ("docfuse/none", "docfuse/static", "docfuse/on-the-fly")
        yield "fastest_bleu_loss", max(bleu[f"{name}/fp32"] - bleu[f"{name}/fastest"] for name in ours)
    if "scaling" in parts:
        yield "tenfold_time", parts["scaling"]["tenfold"]["time_growth"]
        yield "tenfold_memory", parts["scaling"]["tenfold"]["memory_growth"]
    if "grid" in parts:
        yield "racing_passes", parts["grid"]["racing"]["passes"]
        yield "exact_grid", parts["grid"]["exact"]["speed"]
    if "racing" in parts:
        yield "racing_bleu_loss", parts["racing"]["chat"]["most_loss"]
        demo = parts["racing"]["demo"]
        yield "racing_planted_loss", demo["on_the_fly"] - min(choice["pronouns"] for choice in demo["choices"])
