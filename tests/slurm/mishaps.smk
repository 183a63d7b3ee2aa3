# Jobs that note what SLURM gave them, and then meet one mishap at each attempt. The config only has to be valid.

from docfuse.workflow.snakemake import Session

session = Session(workflow, config)
requests, layout = session.requests, session.plan.layout

ATTEMPT = """
mkdir -p seen/{rule}; attempt=$(ls seen/{rule} | wc -l)
scontrol --oneliner show job $SLURM_JOB_ID > {rule}.job; mv {rule}.job seen/{rule}/$attempt
"""
FINISH = "mkdir -p $(dirname {params.stamp}); touch {output} {params.stamp}"


rule all:
    input:
        collect(layout.root + "/{name}", name=["unlucky", "greedy", "mistaken"]),


rule unlucky:
    output:
        layout.root + "/unlucky",
    params:
        stamp=layout.stamp(layout.root + "/unlucky"),
    resources:
        **requests.inference(minutes=100),
    shell:
        ATTEMPT + """
        case $attempt in
            0) sbatch --partition=urgent --gpus=2 --mem=10 --output=/dev/null --wrap=true; sleep 600;;
            1) scontrol update JobId=$SLURM_JOB_ID EndTime=now+1; sleep 600;;
        esac
        """ + FINISH


rule greedy:
    output:
        layout.root + "/greedy",
    params:
        stamp=layout.stamp(layout.root + "/greedy"),
    resources:
        **(requests.inference(minutes=100) | {"gpu": 0, "gpu_model": ""}),
    shell:
        ATTEMPT + """
        case $attempt in
            0) python -c 'import time; held = b"x" * 600_000_000; time.sleep(600)';;
            1) sleep 600;;
        esac
        until [ -e unwatched ]; do sleep 0.2; done
        """ + FINISH


rule mistaken:
    output:
        layout.root + "/mistaken",
    log:
        "mistaken.log",
    retries: requests.training_retries
    resources:
        **requests.data(),
    shell:
        ATTEMPT + "echo 'docfuse: error: the loss diverged' > {log}; exit 1"


onstart:
    session.begin()
    session.supervise()
