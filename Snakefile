# Document-level language models for machine translation (Petrick et al., 2023).

import sys
from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")
HERE = Path(str(workflow.current_basedir))
sys.path.insert(0, str(HERE / "workflow_scripts"))

from docfuse.config.schema import NAME
from docfuse.workflow.overview.finished import gather_scores, refresh_report
from docfuse.workflow.snakemake import Session, has_own_config

# A config given on the command line stands alone, and inherits nothing from the paper's.
if not has_own_config(workflow):

    configfile: HERE / "config.yaml"


session = Session(workflow, config)
plan, layout, requests = session.plan, session.plan.layout, session.requests

# Every rule hands its job to a module in docfuse/workflow/steps. Progress is shown, and the rest is logged.
# Each input says which rules make it. `outdated` reruns a job whose settings or data have changed.
STEP = session.python() + " step <<< {params.job:q} 2> {log:q}"


report: "rules/captions/workflow.rst"


wildcard_constraints:
    task=NAME,
    testset=f"{NAME}|-",  # a scale belongs to no test set
    table=NAME,
    corpus="[^/]+",
    environment="[a-z]+",
    file="[^/]+",
    key="[0-9a-f]+",
    mix="[^/]+",
    model="[^/]+",
    shard="[^/]+",
    system="[^/]+",


rule report:
    """The default target. Each table and figure is a target too, as are `fetch`, `preflight` and `weights`."""
    input:
        report=layout.report,


include: "rules/preparation.smk"
include: "rules/data.smk"
include: "rules/training.smk"
include: "rules/back_translation.smk"
include: "rules/decoding.smk"
include: "rules/translating.smk"
include: "rules/scoring.smk"
include: "rules/reporting.smk"


onstart:
    session.begin()
    session.stop_polling()
    session.supervise()


onsuccess:
    gather_scores(plan)
    refresh_report(plan)


onerror:
    gather_scores(plan)
    session.show_failures()
    refresh_report(plan)
