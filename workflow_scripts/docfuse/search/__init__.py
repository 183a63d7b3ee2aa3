"""Fusion rules, beam search, document scheduling, forced scoring and re-ranking. Knows no model."""
