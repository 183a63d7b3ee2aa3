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


_LEAST = {"tm_fp32": 1.3, "tm_fastest": 1.0, "fused_vs_fairseq": 8, "fused_vs_ctranslate2": 0.8, "exact_grid": 2}
_LEAST |= {"one_document": 0.7, "t5_vs_ctranslate2": 1.0}
_MOST = {"on_the_fly": 1.15, "racing_passes": 22, "fastest_bleu_loss": 0.3, "racing_bleu_loss": 0.3}
_MOST |= {"tenfold_time": 11, "tenfold_memory": 1.2, "racing_planted_loss": 1}
_MOST |= {"t5_bleu_loss": 0.3, "start_up": 2.5, "context_cost": 2.5, "gpu_step_operations": 300, "gpu_step_waits": 2}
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
        yield "one_document", parts["scaling"]["one_document"]["ratio"]
    if "pretrained" in parts:
        yield from _of_pretrained(parts["pretrained"]["systems"], parts["pretrained"]["start_up"])
    if "preset" in parts:
        yield "context_cost", parts["preset"]["context_cost"]
    if "gpu_step" in parts:
        for name in ("operations", "waits"):
            yield f"gpu_step_{name}", max(counts[name] for counts in parts["gpu_step"]["fusions"].values())
    if "grid" in parts:
        yield "racing_passes", parts["grid"]["racing"]["passes"]
        yield "exact_grid", parts["grid"]["exact"]["speed"]
    if "racing" in parts:
        yield "racing_bleu_loss", parts["racing"]["chat"]["most_loss"]
        demo = parts["racing"]["demo"]
        yield "racing_planted_loss", demo["on_the_fly"] - min(choice["pronouns"] for choice in demo["choices"])


def _of_pretrained(systems: dict[str, dict[str, float]], start: dict[str, float]) -> Iterator[tuple[str, float]]:
    if "ctranslate2/none/fp32" in systems:
        pairs = [_SPEEDS[key] for key in ("tm_fp32", "tm_fastest")]
        yield "t5_vs_ctranslate2", min(systems[peer]["seconds"] / systems[ours]["seconds"] for ours, peer in pairs)
    yield "t5_bleu_loss", systems["docfuse/none/fp32"]["bleu"] - systems["docfuse/none/fastest"]["bleu"]
    yield "start_up", start["docfuse"] / start["torch"]
