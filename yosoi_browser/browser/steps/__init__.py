"""What is done to a page after it has loaded."""
