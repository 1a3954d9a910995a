"""Writing and verifying selectors for a chosen candidate."""
