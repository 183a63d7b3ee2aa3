# Section 5: synthetic documents, and their mix with the authentic data.

synthetic_shards = session.jobs(layout.synthetic_shard)
synthetic_corpora = session.jobs(layout.synthetic)
mixes = session.jobs(layout.mix)


rule back_translate:
    """Translate one shard of monolingual documents with the backward system, or forward again for DocRepair."""
    input:
        model=synthetic_shards.input("model"),  # from train or import_model
        corpus=synthetic_shards.input("corpus"),  # from clean_corpus or join_shards
        outdated=synthetic_shards.outdated,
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
        job=synthetic_shards.job,
    shell:
        STEP


rule join_shards:
    """Put the shards together as synthetic documents."""
    input:
        shards=synthetic_corpora.input("shards"),  # from back_translate
        outdated=synthetic_corpora.outdated,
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
        job=synthetic_corpora.job,
    shell:
        STEP


rule mix_corpora:
    """Oversample, and build pseudo-documents."""
    input:
        authentic=mixes.input("authentic"),  # from clean_corpus
        synthetic=mixes.input("synthetic"),  # from join_shards
        outdated=mixes.outdated,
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
        job=mixes.job,
    shell:
        STEP
