"""Waiting until a page is whole."""
