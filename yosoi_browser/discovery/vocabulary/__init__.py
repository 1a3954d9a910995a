"""What the names of fields, classes and labels mean."""
