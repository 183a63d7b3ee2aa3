"""Choosing scales by grid search, and fitting learned scales, the merging module and mini self-attention."""
