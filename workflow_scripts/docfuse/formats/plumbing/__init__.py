"""Code that the formats share. No module in this folder is a format."""
