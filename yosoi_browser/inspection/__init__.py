"""What can be extracted from a page when no field is named. No I/O."""
