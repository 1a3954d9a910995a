"""What a page is made of: its DOM, roles, links, and what kind of answer it is. No I/O."""
