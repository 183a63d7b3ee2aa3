"""Choosing and fitting: grid search, learned scales, the merging module, mini self-attention."""
