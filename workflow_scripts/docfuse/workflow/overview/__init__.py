"""Views of a whole experiment: scores.tsv, the report and the preflight.

These modules read the plan and the disk, and hand plain data to `docfuse.reporting`. Only `finished` and `origin` may
be imported while Snakemake plans, because the others load pandas or matplotlib.
"""
