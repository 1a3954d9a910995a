"""Recordings on disk: HAR files and session folders."""
