"""Selectors at four levels, their slots, and what is remembered about them. No I/O."""
