"""Finding, starting and ending a browser."""
