"""`docfuse serve`: DeepL's and LibreTranslate's protocols, and a page, in front of one pipeline."""
