"""Finding the selectors that the cache lacks, and adding them to it."""
