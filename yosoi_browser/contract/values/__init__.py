"""Parsers of numbers, prices, ratings and dates, in the page's own language."""
