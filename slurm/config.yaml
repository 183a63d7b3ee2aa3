# The profile of `snakemake --profile slurm`. Your account, partitions and folders go in site.yaml, beside this file.

# Tells the Snakefile, here and inside each job, to use the `cluster` settings.
__use_yte__: true
__definitions__:
  - import os
  - os.environ["DOCFUSE_SCHEDULER"] = "slurm"

executor: slurm
software-deployment-method: conda
scheduler: greedy
jobs: 64        # in the queue or running
cores: 256      # the most threads that one job may have
local-cores: 2  # for downloads, scores and tables, which run where Snakemake does
keep-going: true
retries: 2      # where a retry can help, and with twice as much of what ran out
latency-wait: 120  # also how long a job may be missing from the queue before it counts as lost

slurm-jobname-prefix: docfuse  # how a later run finds this one's jobs
slurm-status-command: squeue   # docfuse asks squeue itself, and needs no accounting
slurm-requeue: true            # after a node fails, or the job is preempted
slurm-pass-command-as-script: true
