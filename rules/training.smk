# Every model. Training goes first, since everything waits for it.


rule binarise:
    """Build a model's context windows, as subword ids."""
    input:
        plan.inputs(layout.binary),
    output:
        directory(layout.binary),
    log:
        layout.log(layout.binary),
    priority: 3
    conda:
        "../envs/text.yaml"
    resources:
        **DATA,
    params:
        job=plan.job(layout.binary),
    shell:
        STAGE


rule train:
    """Train or resume with fairseq, and export the best checkpoint."""
    input:
        plan.inputs(layout.model),
    output:
        directory(layout.model),
    log:
        layout.log(layout.model),
    wildcard_constraints:
        model="(?!ilm_mini)[^/]+",
    priority: 2
    conda:
        "../envs/fairseq.yaml"
    threads: site.threads
    resources:
        **TRAINING,
    params:
        job=plan.job(layout.model),
    shell:
        STAGE


rule train_mini_attention:
    """Estimate a TM's internal LM by mini self-attention."""
    input:
        plan.inputs(layout.model),
    output:
        directory(layout.model),
    log:
        layout.log(layout.model),
    wildcard_constraints:
        model="ilm_mini[^/]*",
    priority: 2
    conda:
        "../envs/decode.yaml"
    threads: site.threads
    resources:
        **INFERENCE,
    params:
        job=plan.job(layout.model),
    shell:
        STAGE
