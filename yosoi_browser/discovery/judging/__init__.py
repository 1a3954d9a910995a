"""Believe a value only in a confirmed context, and have the ranker judge it in any other."""
