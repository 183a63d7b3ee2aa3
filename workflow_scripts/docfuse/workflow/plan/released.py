"""The identities that format version 1 gave the jobs of a system, so that the results it stamped stay finished.

That release had no `method`: a job spelled each method with fields of its own. A later method, step or part of a
system has no such spelling, so its jobs keep their identity as it is, and nothing is ever added here.
"""

from typing import Any

from docfuse.methods.noisy_channel import NoisyChannel

_METHODS = ("plain", "fusion", "nbest", "pronoun-reranking", "noisy-channel", "doc-repair")
_STEPS = ("decode", "force", "tune_method")
_PARTS = {"method", "models", "scales", "helpers", "weights", "languages", "word_lists"}


def as_released(identity: dict[str, Any]) -> dict[str, Any]:
    """Return a job's identity as that release spelled it, with the keys in the same order."""
    if "plan" in identity:
        return {("method" if key == "plan" else key): value for key, value in identity.items()}
    if identity["stage"] == "examples":  # it had a `repair`, always empty, after the eighth key, `testset`
        return dict(list(identity.items())[:8]) | {"repair": None} | identity
    if identity["stage"] not in _STEPS or not identity["system"].keys() <= _PARTS:
        return identity
    if (kind := identity["system"]["method"]["kind"]) not in _METHODS:
        return identity
    head = {key: identity[key] for key in ("stage", "version", "output", "lineage", "stamp")}
    rest = {key: value for key, value in identity.items() if key not in (*head, "system", "testset")}
    system, channel = identity["system"], {}
    helpers = system.get("helpers", {})
    if kind == "noisy-channel":
        sizes = NoisyChannel.model_validate(system["method"]).sizes
        channel = {"backward": helpers["backward"], "paths": sizes.paths}
        if head["stage"] == "tune_method":
            tuning = {"weights": [point.identity() for point in sizes.grid()], "valid": rest.pop("testsets")["valid"]}
            method = channel | tuning | rest | {key: system[key] for key in ("languages",) if key in system}
            return head | {"stage": "tune", "models": system["models"], "method": method, "shards": []}
    scales = system.get("weights") or system.get("scales")
    head |= {"models": system["models"], "scales": scales, "testset": identity["testset"]}
    head |= {"repair": helpers["model"]} if kind == "doc-repair" else {}
    if head["stage"] == "force":
        return head | rest
    words = {key: system[key] for key in ("languages", "word_lists") if key in system}
    channel = {"channel": channel} if channel else {}
    return head | {"rerank_pronouns": kind == "pronoun-reranking"} | rest | channel | words
