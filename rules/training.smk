# Training every model. These rules have the highest priority, since everything else waits for them.

binaries = session.jobs(layout.binary)
trainings = session.jobs(layout.model)
estimates = session.jobs(layout.model)


rule binarise:
    """Build a model's context windows, as subword ids."""
    input:
        vocabulary=binaries.input("vocabulary"),  # from learn_vocabulary or import_model
        documents=binaries.input("documents"),  # from clean_corpus, mix_corpora or join_shards
        sentences=binaries.input("sentences"),  # from clean_corpus, mix_corpora or join_shards
        no_larger_than=binaries.input("no_larger_than"),  # from clean_corpus
        valid=binaries.input("valid"),  # from read_testset, clean_corpus or join_shards
        outdated=binaries.outdated,
    output:
        directory(layout.binary),
    log:
        layout.log(layout.binary),
    priority: 3
    conda:
        "../envs/text.yaml"
    resources:
        **requests.data(),
    params:
        job=binaries.job,
    shell:
        STEP


rule train:
    """Train or resume with fairseq, and export the best checkpoint."""
    input:
        data=trainings.input("data"),  # from binarise
        vocabulary=trainings.input("vocabulary"),  # from learn_vocabulary or import_model
        recipe_is_for=trainings.input("recipe_is_for"),  # from clean_corpus
        synthetic=trainings.input("synthetic"),  # from join_shards
        start=trainings.input("start"),  # from train or import_model
        outdated=trainings.outdated,
    output:
        directory(layout.model),
    log:
        layout.log(layout.model),
    wildcard_constraints:
        model="(?!ilm_mini)[^/]+",
    priority: 4
    retries: requests.training_retries
    conda:
        requests.environment("fairseq")
    threads: requests.training_threads
    resources:
        **requests.training(),
    params:
        job=trainings.job,
    shell:
        STEP


rule train_mini_attention:
    """Estimate a TM's internal LM by mini self-attention."""
    input:
        tm=estimates.input("tm"),  # from train or import_model
        corpus=estimates.input("corpus"),  # from clean_corpus
        valid=estimates.input("valid"),  # from read_testset
        outdated=estimates.outdated,
    output:
        directory(layout.model),
    log:
        layout.log(layout.model),
    wildcard_constraints:
        model="ilm_mini[^/]*",
    priority: 2
    conda:
        requests.environment("decode")
    threads: requests.threads
    resources:
        **requests.inference(minutes=480),
    params:
        job=estimates.job,
    shell:
        STEP
