# Section 5: synthetic documents, and their mix with the authentic data.


rule back_translate:
    """Translate one shard of monolingual documents with the backward system, or forward again for DocRepair."""
    input:
        session.inputs(layout.synthetic_shard),
    output:
        layout.with_summary(layout.synthetic_shard),
    log:
        layout.log(layout.synthetic_shard),
    priority: 3
    conda:
        requests.environment("decode")
    threads: requests.threads
    resources:
        **requests.inference(minutes=480),
    params:
        job=session.job(layout.synthetic_shard),
    shell:
        STAGE


rule join_shards:
    """Put the shards together as synthetic documents."""
    input:
        session.inputs(layout.synthetic),
    output:
        layout.with_summary(layout.synthetic),
    log:
        layout.log(layout.synthetic),
    priority: 3
    conda:
        "../envs/text.yaml"
    resources:
        **requests.data(),
    params:
        job=session.job(layout.synthetic),
    shell:
        STAGE


rule mix_corpora:
    """Oversample, and build pseudo-documents."""
    input:
        session.inputs(layout.mix),
    output:
        layout.mix,
    log:
        layout.log(layout.mix),
    priority: 3
    conda:
        "../envs/text.yaml"
    resources:
        **requests.data(),
    params:
        job=session.job(layout.mix),
    shell:
        STAGE
