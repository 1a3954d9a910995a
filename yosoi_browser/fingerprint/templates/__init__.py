"""Grouping pages into templates."""
