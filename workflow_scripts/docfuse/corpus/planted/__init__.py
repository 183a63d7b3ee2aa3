"""A synthetic English-German corpus in which only an earlier sentence tells the right translation."""
