"""Metrics yield statistics for each segment and then aggregate them, so resampling is cheap."""
