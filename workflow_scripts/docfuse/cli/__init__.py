"""Argument parsing. Subcommands import what they need when they run."""
