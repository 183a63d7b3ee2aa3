"""Hugging Face models as scorers. transformers is slow to import, so only a run that names one imports these."""
