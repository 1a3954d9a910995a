"""Answering a browser from a recording."""
