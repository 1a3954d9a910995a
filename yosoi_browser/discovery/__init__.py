"""Find a field's selectors with no model, and judge what they match."""
