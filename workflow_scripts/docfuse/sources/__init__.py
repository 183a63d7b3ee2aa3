"""Where data comes from: the config's records for sources, downloads, and reading a source as a test set."""
