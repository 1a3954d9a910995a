"""Records from the selectors that are already cached. No I/O."""
