"""A page as assistive technology is told it: roles, names and landmarks."""
