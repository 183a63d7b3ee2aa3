# From sources to clean corpora, test sets and a vocabulary.

from docfuse.corpus.planted.generator import FILES


rule generate:
    """Write the synthetic corpus."""
    input:
        session.inputs(layout.planted),
    output:
        [f"{layout.planted}/{name}" for name in FILES],
    log:
        layout.log(layout.planted),
    localrule: True
    conda:
        "../envs/text.yaml"
    resources:
        **requests.small(),
    params:
        job=session.job(layout.planted),
    shell:
        STAGE


rule clean_corpus:
    """Read and clean parallel or monolingual training data."""
    input:
        session.inputs(layout.corpus),
    output:
        layout.with_summary(layout.corpus),
    log:
        layout.log(layout.corpus),
    priority: 3
    conda:
        "../envs/text.yaml"
    resources:
        **requests.data(),
    params:
        job=session.job(layout.corpus),
    shell:
        STAGE


rule read_testset:
    """Read a validation, test or challenge set."""
    input:
        session.inputs(layout.testset),
    output:
        layout.testset,
    log:
        layout.log(layout.testset),
    priority: 3
    conda:
        "../envs/text.yaml"
    resources:
        **requests.data(),
    params:
        job=session.job(layout.testset),
    shell:
        STAGE


rule learn_vocabulary:
    """Learn the joint SentencePiece BPE vocabulary."""
    input:
        session.inputs(layout.vocabulary),
    output:
        directory(layout.vocabulary),
    log:
        layout.log(layout.vocabulary),
    priority: 3
    conda:
        "../envs/text.yaml"
    resources:
        **requests.data(),
    params:
        job=session.job(layout.vocabulary),
    shell:
        STAGE


rule count_overlap:
    """Count a test set's sentences in a training corpus."""
    input:
        session.inputs(layout.overlap),
    output:
        layout.overlap,
    log:
        layout.log(layout.overlap),
    conda:
        "../envs/text.yaml"
    resources:
        **requests.data(),
    params:
        job=session.job(layout.overlap),
    shell:
        STAGE
