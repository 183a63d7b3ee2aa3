"""Test sets and challenge sets, and the word lists that score them."""
