# Tables, the figure and the report.

from docfuse.workflow.layout import FIGURE_FORMATS, TABLE_FORMATS


rule write_table:
    """Write a table in every format."""
    input:
        session.inputs(layout.table),
    output:
        report(
            [f"{layout.table}.{suffix}" for suffix in TABLE_FORMATS[:-1]],
            caption="captions/table.rst",
            category="Tables",
            subcategory="{table}",
        ),
        f"{layout.table}.{TABLE_FORMATS[-1]}",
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
        report(f"{layout.figure}.{FIGURE_FORMATS[0]}", caption="captions/figure.rst", category="Figures"),
        [f"{layout.figure}.{suffix}" for suffix in FIGURE_FORMATS[1:]],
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
        report(layout.report, caption="captions/report.rst", category="Report"),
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


rule draw_examples:
    """Score the subwords of some sentences that fusion changed."""
    input:
        session.inputs(layout.examples),
    output:
        layout.examples,
    log:
        layout.log(layout.examples),
    conda:
        requests.environment("decode")
    resources:
        **requests.inference(minutes=30),
    params:
        job=session.job(layout.examples),
    shell:
        STAGE


rule write_interim_report:
    """Write the report of whatever has finished, without waiting for anything."""
    input:
        session.inputs(layout.interim_report),
    output:
        layout.interim_report,
    log:
        layout.log(layout.interim_report),
    localrule: True
    conda:
        "../envs/text.yaml"
    resources:
        **requests.small(),
    params:
        job=session.job(layout.interim_report),
    shell:
        STAGE


for target, files in plan.targets.items():
    if target in plan.config.own_tables and workflow.is_rule(target):
        refuse(f"config: own_tables: '{target}' is the name of a rule; choose another")

    rule:
        name:
            target
        input:
            files,
