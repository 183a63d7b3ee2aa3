# One file for each system, test set and metric; a rule for each environment that metrics need.

from docfuse.metrics.registry import metrics_of

text_scores = session.jobs(layout.score)
comet_scores = session.jobs(layout.score)
forced_scores = session.jobs(layout.score)
facts = session.jobs(layout.score)
alignments = session.jobs(layout.alignment)


rule score:
    """Score a translation against its reference."""
    input:
        translation=text_scores.input("translation"),  # from decode or join_translation
        testset=text_scores.input("testset"),  # from read_testset
        word_lists=text_scores.input("word_lists"),  # from the user
        hypothesis_links=text_scores.input("hypothesis_links"),  # from align
        reference_links=text_scores.input("reference_links"),  # from align
        outdated=text_scores.outdated,
    output:
        layout.score,
    log:
        layout.log(layout.score),
    wildcard_constraints:
        metric="|".join(metrics_of("text")),
    localrule: True
    conda:
        "../envs/text.yaml"
    resources:
        **requests.small(),
    params:
        job=text_scores.job,
    shell:
        STEP


rule score_comet:
    """Score a translation with COMET."""
    input:
        translation=comet_scores.input("translation"),  # from decode or join_translation
        testset=comet_scores.input("testset"),  # from read_testset
        comet_files=comet_scores.input("comet_files"),  # from download_comet
        outdated=comet_scores.outdated,
    output:
        layout.score,
    log:
        layout.log(layout.score),
    wildcard_constraints:
        metric="|".join(metrics_of("comet")),
    conda:
        requests.environment("comet")
    threads: requests.threads
    resources:
        **requests.inference(minutes=60),
    params:
        job=comet_scores.job,
    shell:
        STEP


rule score_forced:
    """Score references with a system's models: contrastive accuracy, perplexity."""
    input:
        tm=forced_scores.input("tm"),  # from train or import_model
        lm=forced_scores.input("lm"),  # from train or import_model
        ilm=forced_scores.input("ilm"),  # from train, train_mini_attention or import_model
        helpers=forced_scores.input("helpers"),  # from train or import_model
        scales=forced_scores.input("scales"),  # from tune
        weights=forced_scores.input("weights"),  # from tune
        testset=forced_scores.input("testset"),  # from read_testset
        context_from=forced_scores.input("context_from"),  # from train or import_model
        outdated=forced_scores.outdated,
    output:
        layout.score,
    log:
        layout.log(layout.score),
    wildcard_constraints:
        metric="|".join(metrics_of("forced")),
    conda:
        requests.environment("decode")
    threads: requests.threads
    resources:
        **requests.inference(minutes=60),
    params:
        job=forced_scores.job,
    shell:
        STEP


rule note_fact:
    """Take a time, size or scale from the step that measured it."""
    input:
        summaries=facts.input("summaries"),  # from clean_corpus, join_shards, tune, decode or join_translation
        results=facts.input("results"),  # from train, train_mini_attention, import_model or tune
        outdated=facts.outdated,
    output:
        layout.score,
    log:
        layout.log(layout.score),
    wildcard_constraints:
        metric="|".join(metrics_of("fact")),
    localrule: True
    conda:
        "../envs/text.yaml"
    resources:
        **requests.small(),
    params:
        job=facts.job,
    shell:
        STEP


rule align:
    """Align a translation or a reference with its source, word by word."""
    input:
        translation=alignments.input("translation"),  # from decode or join_translation
        testset=alignments.input("testset"),  # from read_testset
        corpus=alignments.input("corpus"),  # from clean_corpus
        reference_links=alignments.input("reference_links"),  # from align
        outdated=alignments.outdated,
    output:
        layout.alignment,
    log:
        layout.log(layout.alignment),
    conda:
        "../envs/align.yaml"
    resources:
        **requests.data(),
    params:
        job=alignments.job,
    shell:
        STEP
