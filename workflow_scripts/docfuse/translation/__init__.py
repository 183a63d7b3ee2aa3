"""Translating a user's file: lines or subtitles in, the same kind of file out."""
