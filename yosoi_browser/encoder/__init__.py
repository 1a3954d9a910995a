"""The sentence encoder that compares a field's name with a page's labels. It runs locally."""
