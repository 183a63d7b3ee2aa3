"""Documents: outside formats, cleaning, context windows, pseudo-documents and shards."""
