"""Model folders, our transformer, and the scorers that search sees."""
