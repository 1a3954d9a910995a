"""A recorded folder as pytest tests."""
