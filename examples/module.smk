# A Snakefile of your own that builds on one of docfuse's tables. Save a docfuse config as docfuse.yaml.

from docfuse import SNAKEFILE


configfile: "docfuse.yaml"


module docfuse:
    snakefile:
        str(SNAKEFILE)
    config:
        config


use rule * from docfuse as docfuse_*


# Snakemake calls a module's handlers only when told to. These keep scores.tsv and the report current.
onsuccess:
    docfuse.onsuccess()


onerror:
    docfuse.onerror()


rule summary:
    default_target: True
    input:
        f"results/{config['experiment']}/tables/table10.md",
    output:
        "summary.md",
    shell:
        "cp {input:q} {output:q}"
