"""Recording pages into a session, and checking a session against a replay or the site."""
