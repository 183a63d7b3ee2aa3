# One file for each system, test set and metric; a rule for each environment that metrics need.

from docfuse.metrics.registry import metrics_of


rule score:
    """Score a translation against its reference."""
    input:
        plan.inputs(layout.score),
    output:
        layout.score,
    log:
        layout.log(layout.score),
    wildcard_constraints:
        metric="|".join(metrics_of("text")),
    conda:
        "../envs/text.yaml"
    resources:
        **SMALL,
    params:
        job=plan.job(layout.score),
    shell:
        STAGE


rule score_comet:
    """Score a translation with COMET."""
    input:
        plan.inputs(layout.score),
    output:
        layout.score,
    log:
        layout.log(layout.score),
    wildcard_constraints:
        metric="|".join(metrics_of("comet")),
    conda:
        "../envs/comet.yaml"
    threads: site.threads
    resources:
        **INFERENCE,
    params:
        job=plan.job(layout.score),
    shell:
        STAGE


rule score_forced:
    """Score references with a system's models: contrastive accuracy, perplexity."""
    input:
        plan.inputs(layout.score),
    output:
        layout.score,
    log:
        layout.log(layout.score),
    wildcard_constraints:
        metric="|".join(metrics_of("forced")),
    conda:
        "../envs/decode.yaml"
    threads: site.threads
    resources:
        **INFERENCE,
    params:
        job=plan.job(layout.score),
    shell:
        STAGE


rule note_fact:
    """Take a time, size or scale from the step that measured it."""
    input:
        plan.inputs(layout.score),
    output:
        layout.score,
    log:
        layout.log(layout.score),
    wildcard_constraints:
        metric="|".join(metrics_of("fact")),
    conda:
        "../envs/text.yaml"
    resources:
        **SMALL,
    params:
        job=plan.job(layout.score),
    shell:
        STAGE
