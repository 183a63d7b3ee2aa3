# Tuning and running systems.


rule tune:
    """Find a system's fusion scales, by grid search or learning."""
    input:
        session.inputs(layout.scales),
    output:
        directory(layout.scales),
        layout.with_summary(layout.scales)[1],
    log:
        layout.log(layout.scales),
    wildcard_constraints:
        system=r"[^/]+(?<!\.json)",
    priority: 1
    conda:
        requests.environment("decode")
    threads: requests.threads
    resources:
        **requests.inference(minutes=480),
    params:
        job=session.job(layout.scales),
    shell:
        STAGE


rule search_grid_shard:
    """Decode one shard of a grid search."""
    input:
        session.inputs(layout.grid_shard),
    output:
        layout.grid_shard,
    log:
        layout.log(layout.grid_shard),
    priority: 1
    conda:
        requests.environment("decode")
    threads: requests.threads
    resources:
        **requests.inference(minutes=480),
    params:
        job=session.job(layout.grid_shard),
    shell:
        STAGE


rule decode:
    """Translate a test set."""
    input:
        session.inputs(layout.translation, stage="decode"),
    output:
        layout.with_summary(layout.translation),
    log:
        layout.log(layout.translation),
    conda:
        requests.environment("decode")
    threads: requests.threads
    resources:
        **requests.inference(minutes=120),
    params:
        job=session.job(layout.translation),
    shell:
        STAGE


rule decode_shard:
    """Translate some of a test set's documents."""
    input:
        session.inputs(layout.translation_shard),
    output:
        layout.with_summary(layout.translation_shard),
    log:
        layout.log(layout.translation_shard),
    conda:
        requests.environment("decode")
    threads: requests.threads
    resources:
        **requests.inference(minutes=120),
    params:
        job=session.job(layout.translation_shard),
    shell:
        STAGE


rule join_translation:
    """Put a test set's translated shards together."""
    input:
        session.inputs(layout.translation, stage="join_translation"),
    output:
        layout.with_summary(layout.translation),
    log:
        layout.log(layout.translation),
    localrule: True
    conda:
        "../envs/text.yaml"
    resources:
        **requests.small(),
    params:
        job=session.job(layout.translation),
    shell:
        STAGE
