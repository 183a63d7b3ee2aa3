# Section 5: synthetic documents, and their mix with the authentic data.


rule back_translate:
    """Translate one shard of monolingual documents with the backward system."""
    input:
        plan.inputs(layout.shard),
    output:
        layout.with_summary(layout.shard),
    log:
        layout.log(layout.shard),
    priority: 3
    conda:
        "../envs/decode.yaml"
    threads: site.threads
    resources:
        **INFERENCE,
    params:
        job=plan.job(layout.shard),
    shell:
        STAGE


rule join_shards:
    """Put the shards together as synthetic documents."""
    input:
        plan.inputs(layout.synthetic),
    output:
        layout.with_summary(layout.synthetic),
    log:
        layout.log(layout.synthetic),
    priority: 3
    conda:
        "../envs/text.yaml"
    resources:
        **DATA,
    params:
        job=plan.job(layout.synthetic),
    shell:
        STAGE


rule mix_corpora:
    """Oversample, and build pseudo-documents."""
    input:
        plan.inputs(layout.mix),
    output:
        layout.mix,
    log:
        layout.log(layout.mix),
    priority: 3
    conda:
        "../envs/text.yaml"
    resources:
        **DATA,
    params:
        job=plan.job(layout.mix),
    shell:
        STAGE
