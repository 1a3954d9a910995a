"""Following one list to its end, and joining its rows with their own pages."""
