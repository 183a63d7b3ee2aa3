# The rules that need a network, and so run where Snakemake does, and the checks of the target `preflight`.

downloads = session.jobs(layout.download)
comet_models = session.jobs(layout.comet_model)
imports = session.jobs(layout.imported)
environment_checks = session.jobs(layout.environment)
gpu_checks = session.jobs(layout.gpu)
preflights = session.jobs(layout.preflight)


rule download:
    """Fetch a file from the mirror or its URL, and verify it."""
    input:
        outdated=downloads.outdated,
    output:
        layout.download,
    log:
        layout.log(layout.download),
    retries: 0  # it retries by itself, where that can help
    localrule: True
    conda:
        "../envs/text.yaml"
    resources:
        **requests.small(),
    params:
        job=downloads.job,
    shell:
        STEP


rule download_comet:
    """Fetch COMET's model and tokenizer."""
    input:
        outdated=comet_models.outdated,
    output:
        directory(layout.comet_model),
    log:
        layout.log(layout.comet_model),
    localrule: True
    conda:
        requests.environment("comet")
    resources:
        **requests.small(),
    params:
        job=comet_models.job,
    shell:
        STEP


rule import_model:
    """Make a model folder from a Hugging Face model or a fairseq checkpoint."""
    input:
        model=imports.input("model"),  # from the user
        outdated=imports.outdated,
    output:
        directory(layout.imported),
    log:
        layout.log(layout.imported),
    localrule: True
    conda:
        requests.environment("decode")
    resources:
        **requests.small(),
    params:
        job=imports.job,
    shell:
        STEP


rule check_environment:
    """Make Snakemake build an environment, and note its packages."""
    input:
        outdated=environment_checks.outdated,
    output:
        layout.environment,
    log:
        layout.log(layout.environment),
    localrule: True
    conda:
        lambda wildcards: requests.environment(wildcards.environment)
    resources:
        **requests.small(),
    params:
        job=environment_checks.job,
    shell:
        STEP


rule check_gpu:
    """Use a GPU from inside a job."""
    input:
        outdated=gpu_checks.outdated,
    output:
        layout.gpu,
    log:
        layout.log(layout.gpu),
    retries: 0
    conda:
        lambda wildcards: requests.environment(wildcards.environment)
    resources:
        **requests.inference(minutes=10),
    params:
        job=gpu_checks.job,
    shell:
        STEP


rule write_preflight:
    """Sum up the checks, and estimate GPU hours and disk."""
    input:
        corpora=preflights.input("corpora"),  # from clean_corpus
        testsets=preflights.input("testsets"),  # from read_testset
        models=preflights.input("models"),  # from import_model or download_comet
        environments=preflights.input("environments"),  # from check_environment
        gpus=preflights.input("gpus"),  # from check_gpu
        outdated=preflights.outdated,
    output:
        layout.preflight,
    log:
        layout.log(layout.preflight),
    localrule: True
    conda:
        "../envs/text.yaml"
    resources:
        **requests.small(),
    params:
        job=preflights.job,
    shell:
        STEP
