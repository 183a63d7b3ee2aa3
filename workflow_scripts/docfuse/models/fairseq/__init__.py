"""Reading fairseq's checkpoints, without fairseq."""
