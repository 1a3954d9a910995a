"""The ways to load a page, one for each tier. They run where the browser does."""
