# Tables, the figure and the report.

from docfuse.workflow.layout import FIGURE_FORMATS, TABLE_FORMATS
from docfuse.workflow.overview.origin import note_command

note_command()
tables = session.jobs(layout.table)
figures = session.jobs(layout.figure)
reports = session.jobs(layout.report)
examples = session.jobs(layout.examples)
interim_reports = session.jobs(layout.interim_report)


rule write_table:
    """Write a table in every format."""
    input:
        rows=tables.input("rows"),  # from score, score_comet, score_forced or note_fact
        overlap_counts=tables.input("overlap_counts"),  # from count_overlap
        scales=tables.input("scales"),  # from tune
        outdated=tables.outdated,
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
        job=tables.job,
    shell:
        STEP


rule draw_figure:
    """Draw the learned scales."""
    input:
        scales=figures.input("scales"),  # from tune
        vocabulary=figures.input("vocabulary"),  # from learn_vocabulary or import_model
        text=figures.input("text"),  # from clean_corpus
        outdated=figures.outdated,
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
        job=figures.job,
    shell:
        STEP


rule write_report:
    """Write the self-contained HTML report."""
    input:
        results=reports.input("results"),  # from write_table, draw_figure or draw_examples
        outdated=reports.outdated,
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
        job=reports.job,
    shell:
        STEP


rule draw_examples:
    """Score the subwords of some sentences that fusion changed."""
    input:
        tm=examples.input("tm"),  # from train or import_model
        lm=examples.input("lm"),  # from train or import_model
        ilm=examples.input("ilm"),  # from train, train_mini_attention or import_model
        scales=examples.input("scales"),  # from tune
        testset=examples.input("testset"),  # from read_testset
        translation=examples.input("translation"),  # from decode or join_translation
        baseline=examples.input("baseline"),  # from decode or join_translation
        outdated=examples.outdated,
    output:
        layout.examples,
    log:
        layout.log(layout.examples),
    conda:
        requests.environment("decode")
    resources:
        **requests.inference(minutes=30),
    params:
        job=examples.job,
    shell:
        STEP


rule write_interim_report:
    """Write the report of whatever has finished, without waiting for anything."""
    input:
        outdated=interim_reports.outdated,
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
        job=interim_reports.job,
    shell:
        STEP


for target in session.target_names():

    rule:
        name:
            target
        input:
            results=plan.targets[target],
