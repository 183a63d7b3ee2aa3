"""Prints the scores of one translation, or a table that compares several."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from docfuse.metrics.score import Score
from docfuse.metrics.significance import RESAMPLES, paired_p_value

Scores = Mapping[str, Score | None]
"""Each metric's score. None means that the metric does not apply to the language pair."""


def _summary(score: Score | None, baseline: Score | None = None) -> dict[str, Any]:
    """A score's fields, with its paired test if there is a baseline and both have intervals."""
    if not score:
        return {"score": None, "note": "not applicable"}
    if not baseline or score.value is None or baseline.value is None:
        return score.summary()
    difference = score.value - baseline.value
    draws = np.array(score.resampled, dtype=float) - np.array(baseline.resampled, dtype=float)
    p_value = None if np.isnan(draws).all() else paired_p_value(difference, draws)
    return score.summary() | {"difference": difference, "p_value": p_value}


def print_scores(scores: Scores, as_json: bool) -> None:
    shown = {name: _summary(score) for name, score in scores.items()}
    if as_json:
        print(json.dumps(shown, indent=2, ensure_ascii=False))
        return
    for name, entry in shown.items():
        if entry["score"] is None:
            print(f"{name}\t{entry['note']}")
            continue
        print(f"{name}\t{entry['score']:.2f}\t[{entry['low']:.2f}, {entry['high']:.2f}]\t{entry['signature']}")
        for kind, groups in entry.get("breakdowns", {}).items():
            for label, group in groups.items():
                print(f"  {kind} {label}\t{group['score']:.2f}\t{group['items']} items")
        for key, value in entry.items():
            if key not in ("score", "low", "high") and isinstance(value, int | float):
                print(f"  {key.replace('_', ' ')}\t{value:g}")


def print_comparison(names: Sequence[str], systems: Sequence[Scores], as_json: bool) -> None:
    """Print a row for each metric and system. Every system is tested against the first."""
    first = systems[0]
    shown = [{m: _summary(score, None if own is first else first[m]) for m, score in own.items()} for own in systems]
    if as_json:
        listed = [{"hypothesis": name, "scores": own} for name, own in zip(names, shown, strict=True)]
        print(json.dumps({"baseline": names[0], "systems": listed}, indent=2, ensure_ascii=False))
        return
    from tabulate import tabulate

    rows = [[metric, name, *_cells(own[metric])] for metric in first for name, own in zip(names, shown, strict=True)]
    headers = ["metric", "hypothesis", "score", "95% interval", "difference", "p"]
    print(tabulate(rows, headers, disable_numparse=True, colalign=["left", "left", *["right"] * 4]), end="\n\n")
    if unit := next((score.unit for score in first.values() if score and score.unit), None):
        print(f"p: two-sided paired bootstrap test against {names[0]}, {RESAMPLES} draws of {unit}")
    for metric in first:
        for signature in dict.fromkeys(own[metric]["signature"] for own in shown if "signature" in own[metric]):
            print(f"{metric}: {signature}")


def _cells(entry: dict[str, Any]) -> list[str]:
    if entry["score"] is None:
        return [entry["note"], "", "", ""]
    return [
        f"{entry['score']:.2f}",
        f"[{entry['low']:.2f}, {entry['high']:.2f}]" if entry["resampled"] else "",
        f"{entry['difference']:+.2f}" if "difference" in entry else "",
        f"{entry['p_value']:.3f}" if entry.get("p_value") else "",
    ]
