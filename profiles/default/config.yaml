# Snakemake reads this on every run. docs/architecture.md says what takes the place of each.
rerun-triggers: [mtime]  # a job's stamp tells whether its settings changed
nolock: true             # docfuse's own lock ends with its process
rerun-incomplete: true
