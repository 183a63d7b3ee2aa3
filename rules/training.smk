# Every model. Training goes first, since everything waits for it.


rule binarise:
    """Build a model's context windows, as subword ids."""
    input:
        session.inputs(layout.binary),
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
        job=session.job(layout.binary),
    shell:
        STAGE


rule train:
    """Train or resume with fairseq, and export the best checkpoint."""
    input:
        session.inputs(layout.model),
    output:
        directory(layout.model),
    log:
        layout.log(layout.model),
    wildcard_constraints:
        model="(?!ilm_mini)[^/]+",
    priority: 4
    retries: requests.training_retries if workflow.is_main_process else 0
    conda:
        requests.environment("fairseq")
    threads: requests.training_threads
    resources:
        **requests.training(),
    params:
        job=session.job(layout.model),
    shell:
        STAGE


rule train_mini_attention:
    """Estimate a TM's internal LM by mini self-attention."""
    input:
        session.inputs(layout.model),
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
        job=session.job(layout.model),
    shell:
        STAGE
