# From sources to clean corpora, test sets and a vocabulary.

from docfuse.corpus.planted.generator import COHESION_FILES, FILES

planted_corpora = session.jobs(layout.planted)
cohesion_corpora = session.jobs(layout.planted_cohesion)
corpora = session.jobs(layout.corpus)
testsets = session.jobs(layout.testset)
vocabularies = session.jobs(layout.vocabulary)
overlaps = session.jobs(layout.overlap)


rule generate:
    """Write the synthetic corpus."""
    input:
        outdated=planted_corpora.outdated,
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
        job=planted_corpora.job,
    shell:
        STEP


use rule generate as generate_cohesion with:
    input:
        outdated=cohesion_corpora.outdated,
    output:
        [f"{layout.planted_cohesion}/{name}" for name in COHESION_FILES],
    log:
        layout.log(layout.planted_cohesion),
    params:
        job=cohesion_corpora.job,


rule clean_corpus:
    """Read and clean parallel or monolingual training data."""
    input:
        sources=corpora.input("sources"),  # from download or generate
        exclude=corpora.input("exclude"),  # from read_testset
        outdated=corpora.outdated,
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
        job=corpora.job,
    shell:
        STEP


rule read_testset:
    """Read a validation, test or challenge set, or give a sample of one another context."""
    input:
        files=testsets.input("files"),  # from download or generate
        testset=testsets.input("testset"),  # from read_testset
        joined=testsets.input("joined"),  # from read_testset
        outdated=testsets.outdated,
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
        job=testsets.job,
    shell:
        STEP


rule learn_vocabulary:
    """Learn the joint SentencePiece BPE vocabulary."""
    input:
        corpus=vocabularies.input("corpus"),  # from clean_corpus
        outdated=vocabularies.outdated,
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
        job=vocabularies.job,
    shell:
        STEP


rule count_overlap:
    """Count a test set's sentences in a training corpus."""
    input:
        testset=overlaps.input("testset"),  # from read_testset
        corpus=overlaps.input("corpus"),  # from clean_corpus
        outdated=overlaps.outdated,
    output:
        layout.overlap,
    log:
        layout.log(layout.overlap),
    conda:
        "../envs/text.yaml"
    resources:
        **requests.data(),
    params:
        job=overlaps.job,
    shell:
        STEP
