"""The ways to translate a document."""
