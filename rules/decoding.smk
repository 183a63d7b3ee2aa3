# Tuning and running systems.

tunings = session.jobs(layout.scales)
grid_shards = session.jobs(layout.grid_shard)
translations = session.jobs(layout.translation, step="decode")
translation_shards = session.jobs(layout.translation_shard)
joined_translations = session.jobs(layout.translation, step="join_translation")


rule tune:
    """Find a system's fusion scales by grid search or learning, or fit its method's own weights."""
    input:
        tm=tunings.input("tm"),  # from train or import_model
        lm=tunings.input("lm"),  # from train or import_model
        ilm=tunings.input("ilm"),  # from train, train_mini_attention or import_model
        helpers=tunings.input("helpers"),  # from train or import_model
        scales=tunings.input("scales"),  # from tune
        method=tunings.input("method"),  # from the user
        word_lists=tunings.input("word_lists"),  # from the user
        candidates=tunings.input("candidates"),  # from the user
        valid=tunings.input("valid"),  # from read_testset
        testsets=tunings.input("testsets"),  # from read_testset
        data=tunings.input("data"),  # from join_shards, clean_corpus or read_testset
        shards=tunings.input("shards"),  # from search_grid_shard
        outdated=tunings.outdated,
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
        job=tunings.job,
    shell:
        STEP


rule search_grid_shard:
    """Decode one shard of a grid search."""
    input:
        tm=grid_shards.input("tm"),  # from train or import_model
        lm=grid_shards.input("lm"),  # from train or import_model
        ilm=grid_shards.input("ilm"),  # from train, train_mini_attention or import_model
        candidates=grid_shards.input("candidates"),  # from the user
        valid=grid_shards.input("valid"),  # from read_testset
        shards=grid_shards.input("shards"),  # from search_grid_shard
        outdated=grid_shards.outdated,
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
        job=grid_shards.job,
    shell:
        STEP


rule decode:
    """Translate a test set."""
    input:
        tm=translations.input("tm"),  # from train or import_model
        lm=translations.input("lm"),  # from train or import_model
        ilm=translations.input("ilm"),  # from train, train_mini_attention or import_model
        helpers=translations.input("helpers"),  # from train or import_model
        scales=translations.input("scales"),  # from tune
        weights=translations.input("weights"),  # from tune
        method=translations.input("method"),  # from the user
        word_lists=translations.input("word_lists"),  # from the user
        glossary=translations.input("glossary"),  # from the user
        approved=translations.input("approved"),  # from the user
        testset=translations.input("testset"),  # from read_testset
        outdated=translations.outdated,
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
        job=translations.job,
    shell:
        STEP


rule decode_shard:
    """Translate some of a test set's documents."""
    input:
        tm=translation_shards.input("tm"),  # from train or import_model
        lm=translation_shards.input("lm"),  # from train or import_model
        ilm=translation_shards.input("ilm"),  # from train, train_mini_attention or import_model
        helpers=translation_shards.input("helpers"),  # from train or import_model
        scales=translation_shards.input("scales"),  # from tune
        weights=translation_shards.input("weights"),  # from tune
        method=translation_shards.input("method"),  # from the user
        word_lists=translation_shards.input("word_lists"),  # from the user
        glossary=translation_shards.input("glossary"),  # from the user
        approved=translation_shards.input("approved"),  # from the user
        testset=translation_shards.input("testset"),  # from read_testset
        outdated=translation_shards.outdated,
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
        job=translation_shards.job,
    shell:
        STEP


rule join_translation:
    """Put a test set's translated shards together."""
    input:
        shards=joined_translations.input("shards"),  # from decode_shard
        outdated=joined_translations.outdated,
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
        job=joined_translations.job,
    shell:
        STEP
