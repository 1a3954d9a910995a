"""Remembering a field, and knowing it again after a change."""
