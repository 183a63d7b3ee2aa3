"""The joint subword vocabulary, and inline casing."""
