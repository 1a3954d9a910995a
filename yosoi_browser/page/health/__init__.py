"""Whether a page works: its errors, failed requests, answers, controls and garbled text."""
