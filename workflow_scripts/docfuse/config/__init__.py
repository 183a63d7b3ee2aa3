"""The user's settings and their checks."""
