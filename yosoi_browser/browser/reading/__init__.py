"""From a settled page to its capture."""
