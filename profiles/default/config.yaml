# Snakemake reads this on every run. docs/architecture.md says what takes the place of each.
rerun-triggers: [mtime]    # a job's stamp tells whether its settings or the user's files changed
max-checksum-file-size: 0  # a result that is older than the one it was made from is rerun, however small that is
nolock: true               # docfuse's own lock ends with its process
rerun-incomplete: true
