# From sources to clean corpora, test sets and a vocabulary.

from docfuse.corpus.planted.generator import FILES


rule download:
    """Fetch a file from the mirror or its URL, and verify it."""
    input:
        plan.inputs(layout.download),
    output:
        layout.download,
    log:
        layout.log(layout.download),
    localrule: True
    conda:
        "../envs/text.yaml"
    resources:
        **DATA,
    params:
        job=plan.job(layout.download),
    shell:
        STAGE


rule generate:
    """Write the synthetic corpus."""
    input:
        plan.inputs(layout.planted),
    output:
        [f"{layout.planted}/{name}" for name in FILES],
    log:
        layout.log(layout.planted),
    conda:
        "../envs/text.yaml"
    resources:
        **SMALL,
    params:
        job=plan.job(layout.planted),
    shell:
        STAGE


rule clean_corpus:
    """Read and clean parallel or monolingual training data."""
    input:
        plan.inputs(layout.corpus),
    output:
        layout.with_summary(layout.corpus),
    log:
        layout.log(layout.corpus),
    priority: 3
    conda:
        "../envs/text.yaml"
    resources:
        **DATA,
    params:
        job=plan.job(layout.corpus),
    shell:
        STAGE


rule read_testset:
    """Read a validation, test or challenge set."""
    input:
        plan.inputs(layout.testset),
    output:
        layout.testset,
    log:
        layout.log(layout.testset),
    priority: 3
    conda:
        "../envs/text.yaml"
    resources:
        **SMALL,
    params:
        job=plan.job(layout.testset),
    shell:
        STAGE


rule learn_vocabulary:
    """Learn the joint SentencePiece BPE vocabulary."""
    input:
        plan.inputs(layout.vocabulary),
    output:
        directory(layout.vocabulary),
    log:
        layout.log(layout.vocabulary),
    priority: 3
    conda:
        "../envs/text.yaml"
    resources:
        **DATA,
    params:
        job=plan.job(layout.vocabulary),
    shell:
        STAGE
