"""Fusion rules, beam search, document scheduling and forced scoring. Search sees a model only as a `Scorer`."""
