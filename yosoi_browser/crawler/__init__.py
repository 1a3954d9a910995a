"""A crawl: its frontier, politeness, loaders, storage and cluster."""
