# All that needs a network, which runs where Snakemake does; and the checks of `preflight`.


rule download:
    """Fetch a file from the mirror or its URL, and verify it."""
    input:
        session.inputs(layout.download),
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
        job=session.job(layout.download),
    shell:
        STAGE


rule download_comet:
    """Fetch COMET's model and tokenizer."""
    input:
        session.inputs(layout.comet_model),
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
        job=session.job(layout.comet_model),
    shell:
        STAGE


rule import_model:
    """Make a model folder from a Hugging Face model or a fairseq checkpoint."""
    input:
        session.inputs(layout.imported),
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
        job=session.job(layout.imported),
    shell:
        STAGE


rule check_environment:
    """Make Snakemake build an environment, and note its packages."""
    input:
        session.inputs(layout.environment),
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
        job=session.job(layout.environment),
    shell:
        STAGE


rule check_gpu:
    """Use a GPU from inside a job."""
    input:
        session.inputs(layout.gpu),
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
        job=session.job(layout.gpu),
    shell:
        STAGE


rule write_preflight:
    """Sum up the checks, and estimate GPU hours and disk."""
    input:
        session.inputs(layout.preflight),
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
        job=session.job(layout.preflight),
    shell:
        STAGE
