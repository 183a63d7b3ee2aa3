"""Metrics. Each gives statistics per segment and a function that aggregates them, so resampling is cheap."""
