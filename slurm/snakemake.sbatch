#!/usr/bin/env bash
# Snakemake in a job of its own, once `fetch` has run. From the checkout, with its environment active:
#   sbatch --account=... --partition=... --time=... slurm/snakemake.sbatch [TARGET ...]
# If the job's time runs out, submit it again.
#SBATCH --job-name=snakemake
#SBATCH --cpus-per-task=2
#SBATCH --mem=8G
#SBATCH --output=snakemake-%j.log
exec snakemake "$@" --profile slurm
