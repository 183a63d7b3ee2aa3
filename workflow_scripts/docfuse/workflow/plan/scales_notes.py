"""What a table says about fusion scales. It describes the planned jobs, so it cannot disagree with what they do."""

import math
from collections.abc import Collection, Sequence
from pathlib import Path

from docfuse.metrics.registry import METRICS
from docfuse.search import settings
from docfuse.search.settings import Point, described
from docfuse.tuning.choices import CustomChoice, GridChoice, GridPlan, OnTheFlyChoice
from docfuse.workflow.plan import SystemPlan
from docfuse.workflow.steps.tune import TuneJob, plan_scales

_ROLES = ("TM", "LM", "ILM")


def searched_scales(system: SystemPlan) -> TuneJob | None:
    """The job that chooses the system's scales or its rule's parameters from a grid, if there is one."""
    if not isinstance(system.record.scales, GridChoice | CustomChoice):
        return None
    job = system.graph.jobs.get(system.path(system.layout.scales))
    return job if isinstance(job, TuneJob) else None


def scales_note(system: SystemPlan) -> str | None:
    """How the system's scales are chosen. Learned scales and the paper's on-the-fly scales need no note."""
    if (job := searched_scales(system)) and isinstance(job.plan, GridPlan):
        return _search_note(job.plan)
    choice = system.record.scales
    if isinstance(choice, settings.StaticScales):
        return f"Fixed scales: {_point(choice.values)}."
    if isinstance(choice, OnTheFlyChoice) and (
        not choice.restricted or system.config.tuning.on_the_fly != settings.TENTHS
    ):
        scales = plan_scales(system)
        assert isinstance(scales, settings.OnTheFlyScales)
        return f"On-the-fly scales: from {_points(scales.points)}."
    return None


def chosen(folder: Path) -> str:
    """What a finished grid search chose."""
    stored = settings.read_scales(folder / settings.SCALES_FILE)
    if isinstance(scales := stored.scales, settings.CustomScales):
        return ", ".join(f"{name} = {value}" for name, value in scales.parameters.items())
    assert isinstance(scales, settings.StaticScales)
    return _point(scales.values, stored.models)


def _search_note(plan: GridPlan) -> str:
    if isinstance(rule := plan.candidates, CustomChoice):
        if not rule.parameters:
            return f"The fusion rule {rule.name}."
        subject = f"Parameters of {rule.name}"
        tried = " × ".join(f"{name} {{{', '.join(map(str, values))}}}" for name, values in rule.parameters.items())
    else:
        subject, tried = "Static scales", _points(rule)
    data = "the validation set" if plan.valid.stem == "valid" else f"the set “{plan.valid.stem}”"
    best = f"{subject}: best {METRICS[plan.metric].label}"
    among = f"among {plan.points} point{'s' * (plan.points > 1)}, {tried}"
    if plan.metric != "bleu":  # references are scored, so nothing is searched or sampled
        return f"{best} on {data}, {among}."
    data = f"a sample of {plan.documents} documents of {data}" if plan.documents else data
    racing = f"racing mode (seed {plan.seed}), which drops weak points on growing samples"
    return f"{best} on {data} at beam {plan.decoding.beam}, {among}, in {racing if plan.rounds > 1 else 'exact mode'}."


def _points(points: Sequence[Point]) -> str:
    """A grid in few words. A model whose scale is always 0 takes no part, and is not named."""
    tm, lm, _ = axes = [list(dict.fromkeys(values)) for values in zip(*points, strict=True)]
    if math.prod(map(len, axes)) == len(set(points)):
        used = ((role, values) for role, values in zip(_ROLES, axes, strict=True) if role == "TM" or any(values))
        return " × ".join(f"{role} {described(values)}" for role, values in used)
    if len(tm) == 1 and all(point[1] == point[2] for point in points):
        return f"TM {described(tm)} × LM = ILM {described(lm)}"
    return " or ".join(f"({_point(point)})" for point in points)


def _point(point: Point, roles: Collection[str] = ("tm",)) -> str:
    """The scales of the models in `roles`, and any other that is not 0."""
    named = zip(_ROLES, point, strict=True)
    return ", ".join(f"{role} {scale:g}" for role, scale in named if scale or role.lower() in roles)
