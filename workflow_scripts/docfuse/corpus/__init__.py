"""Operations on documents: cleaning, context windows, mixing, pseudo-documents and shards."""
