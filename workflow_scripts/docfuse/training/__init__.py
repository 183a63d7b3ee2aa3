"""Training with fairseq, and export to a model folder. Nothing else imports fairseq."""
