"""Hugging Face models as scorers. transformers is slow to import, so it is imported only where a model needs it."""
