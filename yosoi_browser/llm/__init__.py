"""Asking a language model for selectors."""
