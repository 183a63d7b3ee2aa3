"""The flags that chose a method before methods had names. They still work, and are mapped to methods only here."""

from typing import Annotated, Any, Literal

from pydantic import Field

from docfuse.methods.base import Method
from docfuse.methods.doc_repair import DocRepair
from docfuse.methods.nbest import NBest
from docfuse.methods.noisy_channel import ChannelTuning, NoisyChannel
from docfuse.methods.pronoun_reranking import PronounReranking
from docfuse.records import Record
from docfuse.search.settings import BeamSettings


class ChannelScales(Record):
    """The same as the method `noisy-channel`."""

    kind: Literal["noisy-channel"] = "noisy-channel"
    backward: str = "backward"


class MethodFlags(Record):
    """The keys of a system that stand for a method."""

    rerank_pronouns: bool = False
    """The same as the method `pronoun-reranking`."""
    rerank: bool = False
    """The same as the method `nbest`."""
    repair: str | None = None
    """The same as the method `doc-repair` with this `model`."""
    scales: Annotated[ChannelScales, Field(discriminator="kind")] | None = None


def flags_as_method(system: Any) -> Any:
    """A system as a config writes it, with `method` in place of any flag that stands for one."""
    if not isinstance(system, dict):
        return system
    is_channel = isinstance(scales := system.get("scales"), dict) and scales.get("kind") == "noisy-channel"
    keys = system.keys() & MethodFlags.model_fields.keys() - (set() if is_channel else {"scales"})
    flags = MethodFlags.model_validate({key: system[key] for key in keys})
    spelled = {
        "method": system.get("method"),
        "rerank_pronouns": flags.rerank_pronouns and PronounReranking(),
        "rerank": flags.rerank and NBest(),
        "repair": flags.repair and DocRepair(model=flags.repair),
        "scales": flags.scales and NoisyChannel(backward=flags.scales.backward),
    }
    if len(methods := {key: method for key, method in spelled.items() if method}) > 1:
        raise ValueError(f"`{'` and `'.join(methods)}` each choose a method; keep one of them")
    rest = {key: value for key, value in system.items() if key not in keys}
    return rest | {"method": next(iter(methods.values()), None)}


def with_released_settings(method: Method, search: BeamSettings, channel: ChannelTuning | None = None) -> Method:
    """The method under the settings that reach it from outside its system: `rerank` and `tuning.noisy_channel`."""
    if isinstance(method, NoisyChannel) and channel and not method.tuning:
        return method.model_copy(update={"tuning": channel})
    return NBest() if search.rerank and method.kind in ("plain", "fusion") else method
