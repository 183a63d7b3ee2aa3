"""Everything that exists because of Snakemake: planning jobs, running them, and starting the workflow."""
