# Tables, the figure and the report.

from docfuse.experiment.layout import FIGURE_FORMATS, TABLE_FORMATS


rule write_table:
    """Write a table in every format."""
    input:
        session.inputs(layout.table),
    output:
        [f"{layout.table}.{suffix}" for suffix in TABLE_FORMATS],
    log:
        layout.log(layout.table),
    localrule: True
    conda:
        "../envs/text.yaml"
    resources:
        **requests.small(),
    params:
        job=session.job(layout.table),
    shell:
        STAGE


rule draw_figure:
    """Draw the learned scales."""
    input:
        session.inputs(layout.figure),
    output:
        [f"{layout.figure}.{suffix}" for suffix in FIGURE_FORMATS],
    log:
        layout.log(layout.figure),
    localrule: True
    conda:
        "../envs/text.yaml"
    resources:
        **requests.small(),
    params:
        job=session.job(layout.figure),
    shell:
        STAGE


rule write_report:
    """Write the self-contained HTML report."""
    input:
        session.inputs(layout.report),
    output:
        layout.report,
    log:
        layout.log(layout.report),
    localrule: True
    conda:
        "../envs/text.yaml"
    resources:
        **requests.small(),
    params:
        job=session.job(layout.report),
    shell:
        STAGE


for target, files in plan.targets.items():
    if workflow.is_rule(target):
        refuse(f"config: own_tables: '{target}' is the name of a rule; choose another")

    rule:
        name:
            target
        input:
            files,
