"""The JSON of a page, and the paths that select from it."""
