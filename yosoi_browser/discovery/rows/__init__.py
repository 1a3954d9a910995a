"""What the rows of one list have in common, and which of them are no records."""
