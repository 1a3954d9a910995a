"""Finding the pages that only a script leads to, by clicks that can change nothing."""
