# Section 5: synthetic documents, and their mix with the authentic data.
# `use rule A as B` schedules and starts B as it does A: with the same resources, priority and command.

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


use rule clean_corpus as join_shards with:
    """Put the shards together as synthetic documents."""
    input:
        shards=synthetic_corpora.input("shards"),  # from back_translate
        outdated=synthetic_corpora.outdated,
    output:
        layout.with_summary(layout.synthetic),
    log:
        layout.log(layout.synthetic),
    conda:
        "../envs/text.yaml"
    params:
        job=synthetic_corpora.job,


use rule clean_corpus as mix_corpora with:
    """Oversample, and build pseudo-documents."""
    input:
        authentic=mixes.input("authentic"),  # from clean_corpus
        synthetic=mixes.input("synthetic"),  # from join_shards
        outdated=mixes.outdated,
    output:
        layout.mix,
    log:
        layout.log(layout.mix),
    conda:
        "../envs/text.yaml"
    params:
        job=mixes.job,
