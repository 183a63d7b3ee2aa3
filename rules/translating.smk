# The target `translate`: a folder of the user's own documents.

file_shards = session.jobs(layout.translated_shard)
translated_folders = session.jobs(layout.translated)


rule translate_files:
    """Translate some of the folder's files."""
    input:
        tm=file_shards.input("tm"),  # from train or import_model
        lm=file_shards.input("lm"),  # from train or import_model
        ilm=file_shards.input("ilm"),  # from train, train_mini_attention or import_model
        helpers=file_shards.input("helpers"),  # from train or import_model
        scales=file_shards.input("scales"),  # from tune
        weights=file_shards.input("weights"),  # from tune
        method=file_shards.input("method"),  # from the user
        word_lists=file_shards.input("word_lists"),  # from the user
        glossary=file_shards.input("glossary"),  # from the user
        approved=file_shards.input("approved"),  # from the user
        documents=file_shards.input("documents"),  # from the user
        outdated=file_shards.outdated,
    output:
        directory(layout.translated_shard),
        layout.with_summary(layout.translated_shard)[1],
    log:
        layout.log(layout.translated_shard),
    wildcard_constraints:
        shard=r"\d+of\d+",
    conda:
        requests.environment("decode")
    threads: requests.threads
    resources:
        **requests.inference(minutes=240),
    params:
        job=file_shards.job,
    shell:
        STEP


rule join_files:
    """Put the translated files into one folder."""
    input:
        shards=translated_folders.input("shards"),  # from translate_files
        outdated=translated_folders.outdated,
    output:
        directory(layout.translated),
        layout.with_summary(layout.translated)[1],
    log:
        layout.log(layout.translated),
    localrule: True
    conda:
        "../envs/text.yaml"
    resources:
        **requests.small(),
    params:
        job=translated_folders.job,
    shell:
        STEP
