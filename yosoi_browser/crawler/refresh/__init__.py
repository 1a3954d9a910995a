"""`--refresh` and `--fresh`: a new crawl beside the old one, which it replaces once it is whole."""
