# One file for each system, test set and metric; a rule for each environment that metrics need.

from docfuse.metrics.registry import metrics_of


rule score:
    """Score a translation against its reference."""
    input:
        session.inputs(layout.score),
    output:
        layout.score,
    log:
        layout.log(layout.score),
    wildcard_constraints:
        metric="|".join(metrics_of("text")),
    localrule: True
    conda:
        "../envs/text.yaml"
    resources:
        **requests.small(),
    params:
        job=session.job(layout.score),
    shell:
        STAGE


rule score_comet:
    """Score a translation with COMET."""
    input:
        session.inputs(layout.score),
    output:
        layout.score,
    log:
        layout.log(layout.score),
    wildcard_constraints:
        metric="|".join(metrics_of("comet")),
    conda:
        requests.environment("comet")
    threads: requests.threads
    resources:
        **requests.inference(minutes=60),
    params:
        job=session.job(layout.score),
    shell:
        STAGE


rule score_forced:
    """Score references with a system's models: contrastive accuracy, perplexity."""
    input:
        session.inputs(layout.score),
    output:
        layout.score,
    log:
        layout.log(layout.score),
    wildcard_constraints:
        metric="|".join(metrics_of("forced")),
    conda:
        requests.environment("decode")
    threads: requests.threads
    resources:
        **requests.inference(minutes=60),
    params:
        job=session.job(layout.score),
    shell:
        STAGE


rule note_fact:
    """Take a time, size or scale from the step that measured it."""
    input:
        session.inputs(layout.score),
    output:
        layout.score,
    log:
        layout.log(layout.score),
    wildcard_constraints:
        metric="|".join(metrics_of("fact")),
    localrule: True
    conda:
        "../envs/text.yaml"
    resources:
        **requests.small(),
    params:
        job=session.job(layout.score),
    shell:
        STAGE


rule align:
    """Align a translation or a reference with its source, word by word."""
    input:
        session.inputs(layout.alignment),
    output:
        layout.alignment,
    log:
        layout.log(layout.alignment),
    conda:
        "../envs/align.yaml"
    resources:
        **requests.data(),
    params:
        job=session.job(layout.alignment),
    shell:
        STAGE
