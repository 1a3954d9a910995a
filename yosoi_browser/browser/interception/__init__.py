"""Pausing a browser's requests, to change, refuse, record or answer them."""
