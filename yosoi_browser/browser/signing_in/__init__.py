"""Signing in to a site: by hand in a window, or unattended, and again when the session ends."""
