"""Capture, verify, discover, and give records; and check them against a recording."""
