"""Draft, vary, judge."""
