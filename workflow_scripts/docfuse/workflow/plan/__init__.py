"""Turns a config into jobs, and tells which of their results on disk still stand."""
