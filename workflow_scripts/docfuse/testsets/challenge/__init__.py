"""One module for each challenge set. `testsets/registry.py` lists them."""
