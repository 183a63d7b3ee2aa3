# Tuning and running systems.


rule tune:
    """Find a system's fusion scales, by grid search or learning."""
    input:
        plan.inputs(layout.scales),
    output:
        directory(layout.scales),
        layout.with_summary(layout.scales)[1],
    log:
        layout.log(layout.scales),
    wildcard_constraints:
        system=r"[^/]+(?<!\.json)",
    priority: 1
    conda:
        "../envs/decode.yaml"
    threads: site.threads
    resources:
        **INFERENCE,
    params:
        job=plan.job(layout.scales),
    shell:
        STAGE


rule decode:
    """Translate a test set."""
    input:
        plan.inputs(layout.translation),
    output:
        layout.with_summary(layout.translation),
    log:
        layout.log(layout.translation),
    conda:
        "../envs/decode.yaml"
    threads: site.threads
    resources:
        **INFERENCE,
    params:
        job=plan.job(layout.translation),
    shell:
        STAGE
