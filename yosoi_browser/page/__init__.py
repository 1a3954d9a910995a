"""What a page is made of: its DOM, roles, URL and secrets. No I/O."""
