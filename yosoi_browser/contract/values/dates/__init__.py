"""Dates: their calendars, days, times of day and zones."""
