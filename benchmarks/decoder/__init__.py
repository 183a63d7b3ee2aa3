"""The decoder against fairseq and CTranslate2, and the cost of grid search."""
