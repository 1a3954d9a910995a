"""A small client-rendered shop of our own, and the story that the `demo` command tells on it."""
